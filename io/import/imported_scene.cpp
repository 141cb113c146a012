#include "io/import/imported_scene.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vbake {

void ImportedMesh::select_vertices(std::span<const uint32_t> vertices) {
  const auto select = [&]<class T>(std::vector<T>& values) {
    if (values.empty()) return;
    std::vector<T> selected(vertices.size());
    std::ranges::transform(vertices, selected.begin(), [&](uint32_t v) { return values[v]; });
    values = std::move(selected);
  };
  select(positions);
  select(normals);
  std::ranges::for_each(uv_sets, select);
  std::ranges::for_each(color_sets, select);
  std::ranges::for_each(tangents, select);
}

float find_white(std::span<const glm::vec4> colors) {
  float largest = 0;
  for (const glm::vec3 color : colors) {
    if (color != glm::floor(color)) return 1;
    largest = std::max({largest, color.r, color.g, color.b});
  }
  if (largest <= 1) return 1;
  return largest <= 255 ? 255 : 65535;
}

glm::dvec3 ImportedMesh::area_vector(size_t corner) const {
  const glm::dvec3 first = positions[corners[corner]];
  return glm::cross(positions[corners[corner + 1]] - first, positions[corners[corner + 2]] - first);
}

}  // namespace vbake
