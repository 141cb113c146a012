#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Bounds in kernel space, which start empty.
struct Box {
  glm::vec3 low{VB_FAR};
  glm::vec3 high{-VB_FAR};

  void add(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  glm::vec3 centre() const { return (low + high) / 2.0F; }
  float diagonal() const { return glm::distance(low, high); }
  bool holds(glm::vec3 point, float margin = kHairline) const {
    return glm::all(glm::lessThanEqual(low - margin, point)) &&
           glm::all(glm::lessThanEqual(point, high + margin));
  }
};

}  // namespace vbake
