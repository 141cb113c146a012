// A matrix as the rasteriser uses it, and the clipping of the few triangles that need any.
#pragma once

#include <array>
#include <glm/glm.hpp>

#include "kernels/raster/occluder_tree.h"
#include "kernels/raster/occlusion.h"

namespace vbake::raster {

// Pixels beyond each side of the screen within which floats still place an edge well.
inline constexpr float kGuardBand = 2048;

// Each row takes a point, less `origin`, to one number. A pixel is x / w and y / w from the top
// left, and its nearness is depth / w.
struct Projection {
  enum Row { kX, kY, kNear, kRight, kBottom, kFar, kW, kDepth, kRows };
  static constexpr size_t kPlanes = 6;  // the first rows, which are negative outside the view

  // On the near plane, so that what is close to it loses no digits however far out it lies.
  glm::vec3 origin{0};
  glm::vec2 size{0};
  float facing = 0;  // a triangle is left out if this times its area in pixels is negative
  std::array<glm::vec4, kRows> rows{};
  std::array<glm::dvec4, kRows> exact_rows{};

  Projection() = default;
  Projection(const glm::dmat4& to_clip, DepthRange range, glm::vec2 pixels);
};

// Triangles on the screen: x, y and nearness for each corner.
using ScreenPacket = TrianglePacket;

// Fills `pieces` with what is left of one lane's triangle, and returns how many they are.
// `projected` has its corners as they came out unclipped, which those that stay must keep, or a
// crack might open towards a neighbour.
uint32_t clip_triangle(const Projection& projection, const TrianglePacket& packet,
                       const ScreenPacket& projected, size_t lane, ScreenPacket& pieces);

}  // namespace vbake::raster
