#pragma once

#include "bake/scene/roles.h"

namespace vbake {

struct FoundWheel {
  glm::dvec3 hub{0};
  glm::dvec3 axle{1, 0, 0};
  double radius = 0;
  double reach = 0;  // the distance from the hub to the furthest vertex
  bool round = true;
  std::string path;  // the path of the part that has the wheel's largest piece
};

struct Wheels {
  std::vector<FoundWheel> wheels;
  std::vector<uint32_t> by_vertex;  // wheel index + 1, or 0 for none; empty if nothing spins
};

// Groups the parts that spin into wheels. Pieces that touch form one wheel, even across parts.
Wheels find_wheels(const Scene& scene, const std::vector<Role>& roles);

std::string describe(const FoundWheel& wheel);

}  // namespace vbake
