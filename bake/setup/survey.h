#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// How the surface fit samples a triangle. kernel::Patch describes the first three fields.
struct TrianglePlan {
  uint32_t tries = 0;
  float points = 0;
  float ceiling = 0;
  float seen = 0;  // the mean seen weight of its points
};

struct Survey {
  std::vector<TrianglePlan> triangles;
  std::vector<float> seen_areas;     // by site: of the triangles around it
  std::vector<uint32_t> blind_eyes;  // those that see nothing
  SurveyScale scale;
  uint64_t rays = 0;
};

// Traces a few survey rays from each triangle to find what can be seen, and shares out a budget of
// one sample per site where it lowers the visible error most. Sets the weights of the scene's eyes.
// An excerpt gets its share of the whole asset's budget. The rays are traced on `gpu`, which must
// have the scene, unless that is null.
Survey survey_surface(KernelScene& scene, uint32_t sites, const std::vector<bool>& crossed,
                      const kernel::World& world, kernel::Isa isa, kernel::GpuDevice* gpu);

}  // namespace vbake
