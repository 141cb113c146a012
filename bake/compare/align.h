#pragma once

#include "bake/result/result_file.h"

namespace vbake {

// One result's values at another's vertices.
struct Alignment {
  VertexData data;             // of the outputs that both have in one shape
  std::vector<bool> remeshed;  // by part
};

// Parts are matched by path. One whose vertices have changed, other than by moving all together,
// takes the values at the nearest points of its old surface. A new part keeps its own.
Alignment align(const Result& from, const Result& onto);

}  // namespace vbake
