// Finds the parts that can be seen from outside and yet bake nearly black, and the likely cause:
// dark glass, the ground, or flipped normals.
#pragma once

#include "bake/scene/kernel_scene.h"
#include "bake/setup/findings.h"
#include "bake/vertex_data.h"

namespace vbake {

enum class Seen : uint32_t {
  kFront,
  kFrontBelowGround,
  kBack,           // as of a ceiling, or of a face that has a flipped copy
  kBackOfShutFace  // its front looks into no open space, so it may be inside out
};

struct SeenPoint {
  uint32_t part = 0;
  Seen seen{};
  std::array<uint32_t, 3> vertices{};
  std::array<float, 3> weights{};
};

// Casts rays at the asset from all around and above, through see-through layers, blockers and the
// ground, and returns what they hit. Each point stands for an equal projected area.
std::vector<SeenPoint> find_seen_points(const Mesh& mesh, const kernel::World& world);

struct SeenLight {
  uint32_t part = 0;
  Seen seen{};
  float level = 0;  // of the brightest colour
};

// The light at those points whose triangles are made of `vertices`, which ascend. `light` is their
// illumination or ao.
std::vector<SeenLight> read_seen_light(std::span<const SeenPoint> points,
                                       std::span<const uint32_t> vertices,
                                       const VertexArray& light);

// Returns the dark parts, those with the most dark points first.
std::vector<PartFinding> find_dark_parts(std::span<const SeenLight> points);

}  // namespace vbake
