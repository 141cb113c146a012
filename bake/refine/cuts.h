// Where other surfaces pass through an edge, or stand on it.
#pragma once

#include "bake/refine/surface_probes.h"

namespace vbake {

struct Cut {
  double share = 0;      // of the way along the side
  double clearance = 0;  // the share that puts a vertex clear of the other surface
  glm::vec3 facing{0};   // that surface's normal, turned towards the side's end
  glm::vec3 heights{0};  // of the facet's corners above it, along `facing`
  // 1 or -1 if a vertex is needed only after or before the cut, as inside a solid. It is 0 for a
  // mere sheet, which can have light on both sides.
  int side = 0;
};

// The first few, in order. Those that have all their vertices already are left out.
std::vector<Cut> find_cuts(const SplitMesh& mesh, const SurfaceProbes& surface, HalfEdge edge);

}  // namespace vbake
