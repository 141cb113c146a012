#pragma once

#include "bake/compare/summary.h"

namespace vbake {

// True if the part has the same triangles in both, and no new vertices, which slide with the light.
bool has_same_triangles(const Result& before, const Result& after, PartMatch match);

// True if its vertices correspond one to one: by its triangles, or as they are or all moved alike.
bool has_same_vertices(const Result& before, const Result& after, PartMatch match);

// One result's values at another's vertices.
struct Alignment {
  VertexData data;             // only the outputs that both results have, in the same shape
  std::vector<bool> remeshed;  // by part
};

// Parts are matched by path. A part whose vertices do not correspond takes the values at the
// nearest points of its old surface. A part that `from` lacks keeps its values from `onto`.
Alignment align(const Result& from, const Result& onto);

}  // namespace vbake
