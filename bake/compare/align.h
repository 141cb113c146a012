#pragma once

#include "bake/compare/summary.h"

namespace vbake {

bool has_same_triangles(const Summary& before, const Summary& after, PartMatch match);

// True if the vertices of two results' parts correspond: by their triangles, or by their places.
bool has_same_vertices(const Baseline& before, const Baseline& after, PartMatch match);

// One result's values at another's vertices.
struct Alignment {
  VertexData data;             // only the outputs that both results have, in the same shape
  std::vector<bool> remeshed;  // by part
};

// Puts the values of the result `before` at the vertices of the result `after`. Where a part's
// vertices do not correspond, it takes those at the nearest points of its old surface. A part with
// no match keeps its new values.
Alignment align(const Baseline& before, const Baseline& after, std::span<const PartMatch> matches);

}  // namespace vbake
