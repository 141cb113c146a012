#pragma once

#include "bake/setup/survey.h"

namespace vbake {

struct CoarseParts {
  std::vector<uint32_t> parts;  // the worst first
  uint64_t rays = 0;
};

// Finds the parts whose triangles are much too large for the direct light on them. `plans` are the
// survey's, or empty.
CoarseParts find_coarse_parts(const KernelScene& scene, kernel::World world,
                              std::span<const TrianglePlan> plans, kernel::Isa isa);

}  // namespace vbake
