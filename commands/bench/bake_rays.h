#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Rays like those of a bake, in full queues: runs from each of many triangles, and their bounces.
// The same scene always gives the same rays.
std::vector<kernel::RayQueue> draw_bake_rays(const KernelScene& scene);

}  // namespace vbake
