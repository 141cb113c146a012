// Where a part is, in numbers that do not depend on how its surface is cut into triangles.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Placement {
  Bounds bounds;
  glm::dvec3 centroid{0};  // of its surface
  double area = 0;
  std::string positions_hash;
  // Parts that share it have vertices that correspond, however their triangles are wound.
  std::string triangles_hash;
  bool is_refined = false;
};

inline std::span<const glm::dvec3> positions_of(const Result& result, size_t part) {
  const Range vertices = result.parts[part].vertices;
  return std::span(result.positions).subspan(vertices.first, vertices.count);
}

Placement measure_placement(const Result& result, size_t part);

// Compression rounds positions to a grid over the part or over the asset, and that is no move.
double least_move(const Placement& part, const Bounds& asset);

Bounds join_bounds(std::span<const Placement> placements);

}  // namespace vbake
