#include "bake/scene/closed_part.h"

#include <algorithm>
#include <glm/glm.hpp>
#include <map>
#include <span>

namespace vbake {

bool encloses_volume(const Scene& scene, const Part& part) {
  constexpr double kWeldShare = 1e-6;
  const auto triangles =
      std::span(scene.triangles).subspan(part.triangles.first, part.triangles.count);
  if (triangles.empty()) return false;
  const glm::dvec3 origin = scene.positions[triangles[0].x];
  double area = 0;
  double volume = 0;
  for (const glm::uvec3 triangle : triangles) {
    area += glm::length(area_vector(scene, triangle)) / 2;
    volume += glm::dot(area_vector(scene, triangle), scene.positions[triangle.x] - origin) / 6;
  }
  if (!(volume > 0)) return false;

  // An edge adds its length, and the same edge walked the other way takes it off.
  const double cell = kWeldShare * std::sqrt(area);
  using Place = std::array<double, 3>;
  const auto place_of = [&](uint32_t vertex) {
    const glm::dvec3 cells = glm::round((scene.positions[vertex] - origin) / cell);
    return Place{cells.x, cells.y, cells.z};
  };
  std::map<std::pair<Place, Place>, double> open_edges;
  for (const glm::uvec3 triangle : triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t from = triangle[corner];
      const uint32_t to = triangle[(corner + 1) % 3];
      const Place a = place_of(from);
      const Place b = place_of(to);
      const auto edge = open_edges.try_emplace(std::minmax(a, b), 0).first;
      edge->second += glm::distance(scene.positions[from], scene.positions[to]) * (a < b ? 1 : -1);
      if (std::abs(edge->second) < 4 * cell) open_edges.erase(edge);
    }
  }
  double rim = 0;
  for (const auto& [ends, length] : open_edges) rim += std::abs(length);
  // The square of a flat sheet's rim is at least 4 pi times its area.
  return rim * rim < area;
}

}  // namespace vbake
