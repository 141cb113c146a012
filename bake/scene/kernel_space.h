#pragma once

#include <optional>

#include "io/scene.h"

namespace vbake {

// A length in kernel space that rounding can reach within the bulk of the asset.
inline constexpr float kHairline = 2e-6F;

// A face with this much space before it is open on that side.
inline constexpr float kOpenSpace = 0.02F;

// The map from world space to kernel space, where some bounds are centred and have a diagonal of 1.
// Recentring in double, before rounding, makes results independent of the asset's units and of
// where its nodes put it.
struct KernelSpace {
  glm::dvec3 centre{0};
  double scale = 1;
  double lowest = 0;   // the asset's lowest y, in world space
  double reach = 0.5;  // the radius that holds the whole asset, in kernel space

  KernelSpace() = default;
  explicit KernelSpace(const Bounds& bounds);

  glm::vec3 to_kernel(glm::dvec3 position) const;

  float max_distance(std::optional<double> distance) const;

  // The ground's y in kernel space: just below `height`, or else just below the lowest vertex, so
  // that the ground does not hide a floor that lies on it.
  float ground_height(std::optional<double> height) const;
};

// The space of a bake. It is fitted to the asset's bounds, unless nearly all triangles lie in a
// small part of those: a huge ground or a far object must not set the precision for the rest.
KernelSpace fit_kernel_space(const Scene& asset, const Bounds& bounds);

}  // namespace vbake
