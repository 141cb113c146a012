// Finds where on an edge a new vertex would lower the error most.
#pragma once

#include "bake/refine/cuts.h"

namespace vbake {

struct Split {
  HalfEdge edge = 0;
  float score = 0;     // the squared error that each of its vertices takes away; 0 if it is no use
  uint32_t cost = 0;   // in vertices
  float evidence = 0;  // its gain as a multiple of what noise alone would give
  double share = 0;    // of the way along the side
  std::optional<Cut> cut{};
};

Split find_best_split(const SplitMesh& mesh, const SurfaceProbes& surface, const FitErrors& errors,
                      HalfEdge edge);

void make_split(const Split& split, SplitMesh& mesh);

}  // namespace vbake
