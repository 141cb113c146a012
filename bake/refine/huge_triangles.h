// A ground that is far larger than the asset matters only near it. So the points of a huge triangle
// count for less with their distance, and are drawn accordingly. All is in kernel space.
#pragma once

#include <glm/glm.hpp>
#include <optional>

namespace vbake {

inline constexpr double kHugeArea = 1;

// About the area that a piece of a huge triangle counts for.
double estimate_near_area(const glm::dmat3& corners);

// The longest side, if it is more than `ratio` times the asset's size plus its distance from the
// piece.
std::optional<int> find_long_side(const glm::dmat3& corners, double ratio);

struct NearPoint {
  glm::dvec3 hats{0};
  double weight = 1;  // as a multiple of what a point counts for if all are drawn and count alike
};

// `hats` is a point drawn evenly from the piece.
NearPoint draw_near_point(const glm::dmat3& corners, glm::dvec3 hats, uint32_t seed);

}  // namespace vbake
