#pragma once

#include "bake/scene/roles.h"

namespace vbake {

struct FoundWheel {
  glm::dvec3 hub{0};
  glm::dvec3 axle{1, 0, 0};
  double radius = 0;
  double reach = 0;  // of its furthest vertex from the hub
  bool round = true;
  std::string path;  // of its largest piece
};

struct Wheels {
  std::vector<FoundWheel> wheels;
  std::vector<uint32_t> by_vertex;  // from 1, and 0 for none; empty if nothing spins
};

// Sorts the parts that spin into wheels: pieces that touch are one, whichever parts they are in.
Wheels find_wheels(const Scene& scene, const std::vector<Role>& roles);

std::string describe(const FoundWheel& wheel);

}  // namespace vbake
