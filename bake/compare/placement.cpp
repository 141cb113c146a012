#include "bake/compare/placement.h"

#include "io/hash.h"

namespace vbake {

Placement measure_placement(const Result& result, const PartRecord& part) {
  constexpr size_t kHashDigits = 8;
  const auto own = std::span(result.positions).subspan(part.vertices.first, part.vertices.count);
  Placement placement;
  std::vector<std::array<uint32_t, 3>> triangles;
  glm::dvec3 moment(0);
  for (uint32_t t = part.triangles.first; t < part.triangles.end(); ++t) {
    const glm::uvec3 corners = result.triangles[t] - part.vertices.first;
    std::ranges::sort(triangles.emplace_back(std::array{corners.x, corners.y, corners.z}));
    const auto [a, b, c] = std::array{own[corners.x], own[corners.y], own[corners.z]};
    const double area = glm::length(glm::cross(b - a, c - a)) / 2;
    // Exporters drop and add triangles with no area, so those must not stretch the bounds.
    if (area == 0) continue;
    if (placement.area == 0) placement.bounds = {a, a};
    placement.bounds = {glm::min(glm::min(placement.bounds.low, a), glm::min(b, c)),
                        glm::max(glm::max(placement.bounds.high, a), glm::max(b, c))};
    placement.area += area;
    moment += ((a + b + c) / 3.0 - own[0]) * area;
  }
  if (placement.area == 0) placement.bounds = {own[0], own[0]};
  placement.centroid = placement.area > 0 ? own[0] + moment / placement.area : own[0];
  placement.mesh_hash = Digest().add(std::vector(own.begin(), own.end())).add(triangles).hex();
  placement.mesh_hash.resize(kHashDigits);
  return placement;
}

}  // namespace vbake
