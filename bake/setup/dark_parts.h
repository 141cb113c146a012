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

// Casts rays at the asset from all around and above, through see-through layers and blockers, and
// returns the front faces that they hit. Each point stands for an equal projected area.
std::vector<SeenPoint> find_seen_points(const Mesh& mesh, const kernel::SceneBvh& bvh);

// Returns the dark parts, those with the most dark points first. `light` is illumination or ao.
std::vector<uint32_t> find_dark_parts(const std::vector<SeenPoint>& points,
                                      const VertexArray& light);

}  // namespace vbake
