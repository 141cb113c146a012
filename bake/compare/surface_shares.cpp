#include "bake/compare/surface_shares.h"

namespace vbake {
namespace {

// Large triangles get further points, about so many for each of the part's triangles.
constexpr double kFurtherPointsPerTriangle = 12;
constexpr double kMostFurtherPoints = 1 << 15;

// Calls body(corners, area) for each triangle that has an area.
template <class Body>
void for_each_triangle(const Result& result, size_t part, const Body& body) {
  const PartRecord& record = result.parts[part];
  const auto positions = positions_of(result, part);
  for (uint32_t t = record.triangles.first; t < record.triangles.end(); ++t) {
    const glm::uvec3 corners = result.triangles[t] - record.vertices.first;
    const glm::dvec3 apex = positions[corners.x];
    const double area =
        glm::length(glm::cross(positions[corners.y] - apex, positions[corners.z] - apex)) / 2;
    if (area > 0 && std::isfinite(area)) body(corners, area);
  }
}

}  // namespace

std::vector<double> measure_vertex_areas(const Result& result, size_t part) {
  std::vector<double> areas(result.parts[part].vertices.count);
  for_each_triangle(result, part, [&](glm::uvec3 corners, double area) {
    for (int c = 0; c < 3; ++c) areas[corners[c]] += area / 3;
  });
  return areas;
}

std::vector<SurfaceShare> share_at_vertices(const Result& result, size_t part) {
  const std::vector<double> areas = measure_vertex_areas(result, part);
  std::vector<SurfaceShare> shares;
  shares.reserve(areas.size());
  for (uint32_t v = 0; v < areas.size(); ++v) {
    if (areas[v] > 0) shares.push_back({positions_of(result, part)[v], v, areas[v], areas[v]});
  }
  return shares;
}

// Each triangle is cut into equal small ones, whose centroids are the points.
std::vector<SurfaceShare> share_over_triangles(const Result& result, size_t part) {
  const std::vector<double> areas = measure_vertex_areas(result, part);
  const auto positions = positions_of(result, part);
  const double triangles = result.parts[part].triangles.count;
  const double points = std::min(kFurtherPointsPerTriangle * triangles, kMostFurtherPoints);
  const double part_area = std::accumulate(areas.begin(), areas.end(), 0.0);
  std::vector<SurfaceShare> shares;
  for_each_triangle(result, part, [&](glm::uvec3 corners, double area) {
    const int cuts =
        static_cast<int>(std::max(std::sqrt(points * (area / part_area + 1 / triangles) / 2), 1.0));
    const auto add_point = [&](double u, double v) {
      const glm::dvec3 weights = glm::dvec3(cuts - u - v, u, v) / static_cast<double>(cuts);
      const glm::dvec3 position =
          glm::dmat3(positions[corners.x], positions[corners.y], positions[corners.z]) * weights;
      for (int c = 0; c < 3; ++c)
        shares.push_back(
            {position, corners[c], weights[c] * area / (cuts * cuts), areas[corners[c]]});
    };
    for (int u = 0; u < cuts; ++u) {
      for (int v = 0; u + v < cuts; ++v) {
        add_point(u + 1.0 / 3, v + 1.0 / 3);
        if (u + v + 1 < cuts) add_point(u + 2.0 / 3, v + 2.0 / 3);
      }
    }
  });
  return shares;
}

}  // namespace vbake
