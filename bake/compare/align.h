#pragma once

#include "bake/result/result_file.h"

namespace vbake {

// One result's values at another's vertices.
struct Alignment {
  VertexData data;             // only the outputs that both results have, in the same shape
  std::vector<bool> remeshed;  // by part
};

// Parts are matched by path. A part whose vertices have changed, other than by one translation,
// takes the values at the nearest points of its old surface. A part that `from` lacks keeps its
// values from `onto`.
Alignment align(const Result& from, const Result& onto);

}  // namespace vbake
