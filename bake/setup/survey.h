#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// How the surface fit samples a triangle. See Patch.
struct TrianglePlan {
  float points = 0;
  float ceiling = 0;
};

struct Survey {
  std::vector<TrianglePlan> triangles;
  uint64_t rays = 0;
};

// A few survey rays from each triangle find what can be seen, and share out one sample for each
// site where it lowers the visible error most.
Survey survey_surface(const Mesh& mesh, uint32_t sites, const kernel::World& world);

}  // namespace vbake
