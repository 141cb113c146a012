#include "bake/refine/huge_triangles.h"

#include <algorithm>
#include <cmath>

#include "kernels/transport/decisions.h"

namespace vbake {
namespace {

// Every scale of distance counts alike.
double falloff_at(double distance) { return 1 / (1 + distance * distance); }

double distance_to_edges(const glm::dmat3& p) {
  double least = HUGE_VAL;
  for (int c = 0; c < 3; ++c) {
    const glm::dvec3 edge = p[(c + 1) % 3] - p[c];
    const double share = std::clamp(-glm::dot(p[c], edge) / glm::dot(edge, edge), 0.0, 1.0);
    least = std::min(least, glm::length(p[c] + edge * share));
  }
  return least;
}

// From the asset's centre.
double distance_to_triangle(const glm::dmat3& p) {
  const glm::dvec3 normal = glm::normalize(glm::cross(p[1] - p[0], p[2] - p[0]));
  for (int c = 0; c < 3; ++c) {
    if (!(glm::dot(normal, glm::cross(p[c], p[(c + 1) % 3])) >= 0)) return distance_to_edges(p);
  }
  return std::abs(glm::dot(normal, p[0]));
}

}  // namespace

double estimate_near_area(const glm::dmat3& corners) {
  const double distance = distance_to_triangle(corners);
  const double area = glm::length(glm::cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
  return std::log1p(area * falloff_at(distance));
}

std::optional<int> find_long_side(const glm::dmat3& corners, double ratio) {
  const glm::dvec3 sides(glm::distance(corners[0], corners[1]),
                         glm::distance(corners[1], corners[2]),
                         glm::distance(corners[2], corners[0]));
  const int side = sides.x >= std::max(sides.y, sides.z) ? 0 : (sides.y >= sides.z ? 1 : 2);
  if (sides[side] <= ratio * (1 + distance_to_triangle(corners))) return {};
  return side;
}

// Halves the piece and picks a half, until the falloff is about even over what is left.
NearPoint draw_near_point(const glm::dmat3& corners, glm::dvec3 hats, uint32_t seed) {
  constexpr uint32_t kMostHalvings = 100;
  glm::dmat3 cell(1);
  double weight = 1;
  for (uint32_t step = 0; step < kMostHalvings; ++step) {
    const std::optional<int> longest = find_long_side(corners * cell, 1);
    if (!longest) break;
    const int side = *longest;
    glm::dmat3 first = cell;
    glm::dmat3 second = cell;
    first[(side + 1) % 3] = second[side] = (cell[side] + cell[(side + 1) % 3]) / 2.0;
    const double first_area = estimate_near_area(corners * first);
    const double chance = first_area / (first_area + estimate_near_area(corners * second));
    const bool is_first = kernel::random_number(seed, step) < chance;
    cell = is_first ? first : second;
    weight /= 2 * (is_first ? chance : 1 - chance);
  }
  return {cell * hats, weight * falloff_at(glm::length(corners * (cell * hats)))};
}

}  // namespace vbake
