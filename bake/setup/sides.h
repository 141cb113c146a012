#pragma once

#include <set>

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Turns round the normals of all that is to be baked on its back: the surfaces with kBackSide, and
// the pieces with kOpenSide that are open only there. Returns the parts that have such pieces.
std::set<uint32_t> turn_to_baked_sides(KernelScene& scene, const kernel::World& world);

}  // namespace vbake
