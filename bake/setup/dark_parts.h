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

struct SeenLight {
  uint32_t part = 0;
  float level = 0;  // of the brightest colour
};

// The light at those points whose triangles are made of `vertices`, which ascend. `light` is their
// illumination or ao.
std::vector<SeenLight> read_seen_light(std::span<const SeenPoint> points,
                                       std::span<const uint32_t> vertices,
                                       const VertexArray& light);

// Returns the dark parts, those with the most dark points first.
std::vector<uint32_t> find_dark_parts(std::vector<SeenLight> points);

}  // namespace vbake
