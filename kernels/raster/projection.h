// The projection matrix as the rasteriser uses it, and clipping for the few triangles that need it.
#pragma once

#include <array>
#include <glm/glm.hpp>

#include "kernels/raster/occluder_tree.h"
#include "kernels/raster/occlusion.h"

namespace vbake::raster {

// Pixels beyond each side of the screen within which floats still place an edge well.
inline constexpr float kGuardBand = 2048;

// Each row is dotted with (point - origin, 1). Pixel coordinates are kX / kW and kY / kW from the
// top left, and nearness is kDepth / kW.
struct Projection {
  enum Row { kX, kY, kNear, kRight, kBottom, kFar, kW, kDepth, kRows };
  static constexpr size_t kPlanes = 6;  // the first rows are frustum planes, negative outside

  // `origin` is on the near plane, so nearby geometry keeps its precision at large coordinates.
  glm::vec3 origin{0};
  glm::vec2 size{0};
  float facing = 0;  // a triangle is culled if this times its signed screen area is negative
  std::array<glm::vec4, kRows> rows{};
  std::array<glm::dvec4, kRows> exact_rows{};

  Projection() = default;
  Projection(const glm::dmat4& to_clip, DepthRange range, glm::vec2 pixels);
};

// Triangles on the screen: x, y and nearness for each corner.
using ScreenPacket = TrianglePacket;

// Clips one lane's triangle into `pieces`, and returns how many triangles result. `projected` has
// the unclipped screen positions. Surviving corners must keep them exactly, or a crack might open
// towards a neighbouring triangle.
uint32_t clip_triangle(const Projection& projection, const TrianglePacket& packet,
                       const ScreenPacket& projected, size_t lane, ScreenPacket& pieces);

}  // namespace vbake::raster
