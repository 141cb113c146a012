// Finds the parts that can be seen from outside and yet bake nearly black, such as a cabin behind
// dark glass.
#pragma once

#include "bake/scene/kernel_scene.h"
#include "bake/vertex_data.h"

namespace vbake {

struct SeenPoint {
  uint32_t part = 0;
  std::array<uint32_t, 3> vertices{};
  std::array<float, 3> weights{};
};

// From all round and above, through any layer and past any blocker. Each stands for an equal area.
std::vector<SeenPoint> find_seen_points(const Mesh& mesh, const kernel::EmbreeBvh& bvh);

// The largest first. `light` is illumination or ao.
std::vector<uint32_t> find_dark_parts(const std::vector<SeenPoint>& points,
                                      const VertexArray& light);

}  // namespace vbake
