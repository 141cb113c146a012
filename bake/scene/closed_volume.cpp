#include "bake/scene/closed_volume.h"

#include <algorithm>
#include <glm/glm.hpp>
#include <map>

namespace vbake {

bool encloses_volume(const Scene& scene, std::span<const glm::uvec3> triangles) {
  constexpr double kWeldShare = 1e-6;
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
  using Position = std::array<double, 3>;
  const auto place_of = [&](uint32_t vertex) {
    const glm::dvec3 cells = glm::round((scene.positions[vertex] - origin) / cell);
    return Position{cells.x, cells.y, cells.z};
  };
  std::map<std::pair<Position, Position>, double> open_edges;
  for (const glm::uvec3 triangle : triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const uint32_t from = triangle[corner];
      const uint32_t to = triangle[(corner + 1) % 3];
      const Position a = place_of(from);
      const Position b = place_of(to);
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

std::vector<bool> find_closed_volumes(const Scene& scene) {
  std::vector<bool> closed(scene.parts.size());
  // The parts of one drawn mesh come one after another.
  for (size_t next = 0; next < closed.size();) {
    const Part& first = scene.parts[next];
    std::vector<size_t> open_parts;
    std::vector<glm::uvec3> open_triangles;
    for (; next < closed.size() && scene.parts[next].node == first.node &&
           scene.parts[next].instance == first.instance;
         ++next) {
      const Part& part = scene.parts[next];
      if (scene.materials[part.material].absorption == glm::dvec3(0)) continue;
      const auto own =
          std::span(scene.triangles).subspan(part.triangles.first, part.triangles.count);
      closed[next] = encloses_volume(scene, own);
      if (closed[next]) continue;
      open_parts.push_back(next);
      open_triangles.insert(open_triangles.end(), own.begin(), own.end());
    }
    if (open_parts.size() < 2 || !encloses_volume(scene, open_triangles)) continue;
    for (const size_t part : open_parts) closed[part] = true;
  }
  return closed;
}

}  // namespace vbake
