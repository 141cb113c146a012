// One round's splits and stitches.
#pragma once

#include "bake/refine/surface_probes.h"
#include "bake/refine/t_junctions.h"

namespace vbake {

struct RoundLimits {
  size_t quota = 0;       // the vertices to add
  size_t most = 0;        // what a long seam may take instead
  float least_score = 0;  // edges that cannot reach it are not tried
};

struct RoundGain {
  float total = 0;
  float lowest_score = 0;
};

// Makes those that lower the error most, of all that noise does not explain.
RoundGain split_best_edges(SplitMesh& mesh, TJunctions& junctions, const SurfaceProbes& surface,
                           const FitErrors& errors, const RoundLimits& limits);

}  // namespace vbake
