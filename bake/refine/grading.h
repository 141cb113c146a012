#pragma once

#include "bake/refine/t_junctions.h"

namespace vbake {

// Cuts each huge triangle that has a shadow into facets that shrink towards the asset, with at most
// `budget` vertices. Splits by gain alone would leave slivers that reach to the horizon.
void grade_huge_triangles(SplitMesh& mesh, const TJunctions& junctions, const FitErrors& errors,
                          size_t budget);

}  // namespace vbake
