#include "bake/compare/placement.h"

#include "io/hash.h"

namespace vbake {

Placement measure_placement(const Result& result, size_t index) {
  const PartRecord& part = result.parts[index];
  constexpr size_t kHashDigits = 6;
  const auto own = positions_of(result, index);
  Placement placement;
  // New vertices are the last of their parts.
  placement.is_refined = std::ranges::binary_search(result.new_vertices, part.vertices.end() - 1,
                                                    {}, &NewVertex::index);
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
  const auto shorten = [](const Digest& digest) { return digest.hex().substr(0, kHashDigits); };
  placement.positions_hash = shorten(Digest().add(std::vector(own.begin(), own.end())));
  // Refinement slides its new vertices with the light, so those correspond only where they stay.
  placement.triangles_hash =
      shorten(Digest()
                  .add(triangles)
                  .add_value(part.vertices.count)
                  .add(placement.is_refined ? placement.positions_hash : ""));
  return placement;
}

double least_move(const Placement& part, const Bounds& asset) {
  const double size = part.bounds.diagonal();
  return std::clamp(asset.diagonal() / 10000, size / 1000, size / 20);
}

Bounds join_bounds(std::span<const Placement> placements) {
  const auto first = std::ranges::max_element(placements, {}, &Placement::area);
  Bounds all = first->bounds;
  for (const Placement& part : placements) {
    if (part.area > 0)
      all = {glm::min(all.low, part.bounds.low), glm::max(all.high, part.bounds.high)};
  }
  return all;
}

}  // namespace vbake
