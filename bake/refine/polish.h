// Moves that add no vertex. They turn edges to run along the edges of shadows, where one vertex
// then does the work of many.
#pragma once

#include "bake/refine/split_mesh.h"

namespace vbake {

// Flips each inner edge whose other diagonal follows a cut, or fits the probes better, or fits them
// as well with rounder facets, or is rid of one that is dangerously thin.
void flip_edges(SplitMesh& mesh);

// Slides each new vertex along one of its edges, where that fits the probes better.
void slide_vertices(SplitMesh& mesh);

}  // namespace vbake
