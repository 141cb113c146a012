#include "io/scene.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <span>

namespace vbake {

double Bounds::diagonal() const { return glm::distance(low, high); }

glm::dvec3 area_vector(const Scene& scene, glm::uvec3 triangle) {
  const glm::dvec3 apex = scene.positions[triangle.x];
  return glm::cross(scene.positions[triangle.y] - apex, scene.positions[triangle.z] - apex);
}

Bounds measure_bounds(const Scene& scene) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  Bounds bounds{glm::dvec3(kFar), glm::dvec3(-kFar)};
  for (const glm::uvec3 triangle : scene.triangles) {
    if (area_vector(scene, triangle) == glm::dvec3(0)) continue;
    for (int corner = 0; corner < 3; ++corner) {
      bounds.low = glm::min(bounds.low, scene.positions[triangle[corner]]);
      bounds.high = glm::max(bounds.high, scene.positions[triangle[corner]]);
    }
  }
  return bounds.low.x == kFar ? Bounds{} : bounds;
}

size_t fill_missing_normals(Scene& scene, const Part& part) {
  const auto normals = std::span(scene.normals).subspan(part.vertices.first, part.vertices.count);
  const auto missing =
      static_cast<size_t>(std::count(normals.begin(), normals.end(), glm::vec3(0)));
  if (missing == 0) return 0;

  std::vector<glm::dvec3> sums(normals.size(), glm::dvec3(0));
  for (uint32_t t = part.triangles.first; t < part.triangles.end(); ++t) {
    const glm::uvec3 triangle = scene.triangles[t];
    const glm::dvec3 area = area_vector(scene, triangle);
    for (int corner = 0; corner < 3; ++corner) sums[triangle[corner] - part.vertices.first] += area;
  }
  for (size_t v = 0; v < normals.size(); ++v) {
    if (normals[v] != glm::vec3(0)) continue;
    const double length = glm::length(sums[v]);
    normals[v] = length > 0 ? sums[v] / length : glm::dvec3(0, 1, 0);
  }
  return missing;
}

}  // namespace vbake
