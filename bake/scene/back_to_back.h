// Game assets often make a surface two-sided by giving each face a flipped copy. A ray meets both
// at one distance, and the tracer may return either.
#pragma once

#include <optional>

#include "bake/scene/mesh.h"

namespace vbake {

class BackToBackFaces {
 public:
  explicit BackToBackFaces(const Mesh& mesh);

  // The copy's vertices at the corners of one of the asset's triangles, if it has a copy. That may
  // be cut into triangles another way.
  std::optional<std::array<uint32_t, 3>> find_copy(std::array<uint32_t, 3> corners) const;

 private:
  std::vector<uint32_t> opposites_;  // for each vertex, one at its place that faces the other way
};

}  // namespace vbake
