#pragma once

#include "bake/scene/mesh.h"
#include "kernels/bvh/scene_bvh.h"

namespace vbake {

struct Crossings {
  std::vector<bool> crossed;  // by triangle: whether another surface cuts it or stands on it
  uint64_t rays = 0;
};

Crossings find_crossings(const Mesh& mesh, const kernel::SceneBvh& bvh);

}  // namespace vbake
