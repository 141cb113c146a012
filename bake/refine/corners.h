#pragma once

#include "bake/refine/surface_probes.h"

namespace vbake {

// Where two walls meet, the edge from one's cut to the other's would run across the corner, and let
// light leak there. This moves one of its ends along its wall, into the corner.
void square_corners(SplitMesh& mesh, const SurfaceProbes& surface);

}  // namespace vbake
