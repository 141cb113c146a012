// Chooses new vertices for an asset, where they lower the visible error of its light most.
#pragma once

#include <functional>

#include "bake/refine/refine_input.h"
#include "io/refinement.h"

namespace vbake {

struct ChosenVertices {
  Refinement refinement;
  uint64_t rays = 0;
};

// No number of threads changes the result. `progress` is called with the share that is done.
ChosenVertices choose_new_vertices(RefineInput input, const RefineOptions& options,
                                   const std::function<void(double)>& progress);

}  // namespace vbake
