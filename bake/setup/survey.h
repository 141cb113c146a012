#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// How the surface fit samples a triangle. kernel::Patch describes the fields.
struct TrianglePlan {
  float points = 0;
  float ceiling = 0;
};

struct Survey {
  std::vector<TrianglePlan> triangles;
  uint64_t rays = 0;
};

// Traces a few survey rays from each triangle to find what can be seen, and shares out a budget of
// one sample per site where it lowers the visible error most.
Survey survey_surface(const Mesh& mesh, uint32_t sites, const kernel::World& world);

}  // namespace vbake
