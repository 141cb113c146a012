#include "kernels/raster/projection.h"

#include <cmath>

namespace vbake::raster {
namespace {

constexpr size_t kMaxPolygonCorners = 10;

struct ClipCorner {
  glm::dvec4 point;
  int original;  // the index of the triangle's corner, or -1 if made by clipping
};

struct Polygon {
  std::array<ClipCorner, kMaxPolygonCorners> corners;
  size_t count = 0;

  void add(const ClipCorner& corner) {
    if (count < kMaxPolygonCorners) corners[count++] = corner;
  }
};

// An edge is always cut from its inside end, so that both of its triangles get the same point.
void clip_polygon(const Polygon& polygon, glm::dvec4 plane, Polygon& kept) {
  kept.count = 0;
  for (size_t i = 0; i < polygon.count; ++i) {
    glm::dvec4 a = polygon.corners[i].point;
    glm::dvec4 b = polygon.corners[i + 1 < polygon.count ? i + 1 : 0].point;
    double a_height = glm::dot(plane, a);
    double b_height = glm::dot(plane, b);
    if (a_height >= 0) kept.add(polygon.corners[i]);
    if ((a_height >= 0) == (b_height >= 0)) continue;
    if (a_height < 0) {
      std::swap(a, b);
      std::swap(a_height, b_height);
    }
    kept.add({a + (b - a) * (a_height / (a_height - b_height)), -1});
  }
}

}  // namespace

Projection::Projection(const glm::dmat4& to_clip, DepthRange range, glm::vec2 pixels)
    : size(pixels) {
  const glm::dmat4 by_rows = glm::transpose(to_clip);
  const glm::dvec4 z = by_rows[2];
  const glm::dvec4 w = by_rows[3];
  std::array<glm::dvec4, kRows>& r = exact_rows;
  r[kX] = (w + by_rows[0]) * (size.x / 2.0);
  r[kY] = (w - by_rows[1]) * (size.y / 2.0);
  r[kRight] = w - by_rows[0];
  r[kBottom] = w + by_rows[1];
  r[kNear] = range == DepthRange::kOneToZero ? w - z : z;
  r[kFar] = range == DepthRange::kOneToZero ? z : w - z;
  if (range == DepthRange::kMinusOneToOne) {
    r[kNear] = (w + z) / 2.0;
    r[kFar] /= 2.0;
  }
  r[kW] = w;
  r[kDepth] = glm::dvec3(w) == glm::dvec3(0) ? r[kFar] : glm::dvec4(0, 0, 0, 1);

  const glm::dmat3 axes{glm::dvec3(by_rows[0]), glm::dvec3(by_rows[1]), glm::dvec3(r[kNear])};
  origin = -glm::dvec3(by_rows[0].w, by_rows[1].w, r[kNear].w) * glm::inverse(axes);
  if (!std::isfinite(glm::length(origin))) origin = glm::vec3(0);  // an object of no thickness
  for (size_t row = 0; row < kRows; ++row) {
    r[row].w += glm::dot(glm::dvec3(r[row]), glm::dvec3(origin));
    rows[row] = r[row];
  }
}

uint32_t clip_triangle(const Projection& projection, const TrianglePacket& packet,
                       const ScreenPacket& projected, size_t lane, ScreenPacket& pieces) {
  using enum Projection::Row;
  const auto& r = projection.exact_rows;
  std::array<Polygon, 2> polygons;
  for (int c = 0; c < 3; ++c) {
    const auto& corner = packet.corners[c];
    const glm::dvec3 point(corner[0][lane], corner[1][lane], corner[2][lane]);
    polygons[0].add({{point - glm::dvec3(projection.origin), 1}, c});
  }
  const glm::dvec4 guard = r[kW] * double{kGuardBand};
  size_t current = 0;
  for (const glm::dvec4& plane :
       {r[kNear], guard + r[kX], guard + r[kY], guard + r[kW] * double{projection.size.x} - r[kX],
        guard + r[kW] * double{projection.size.y} - r[kY]}) {
    clip_polygon(polygons[current], plane, polygons[1 - current]);
    current = 1 - current;
    if (polygons[current].count < 3) return 0;
  }

  const Polygon& polygon = polygons[current];
  std::array<glm::vec3, kMaxPolygonCorners> screen{};
  for (size_t i = 0; i < polygon.count; ++i) {
    const auto& [point, original] = polygon.corners[i];
    const double w = glm::dot(r[kW], point);
    if (!(w > 0)) return 0;
    screen[i] =
        glm::dvec3(glm::dot(r[kX], point), glm::dot(r[kY], point), glm::dot(r[kDepth], point)) / w;
    for (int axis = 0; axis < 2 && original >= 0; ++axis)
      screen[i][axis] = projected.corners[original][axis][lane];
  }
  for (size_t piece = 0; piece + 2 < polygon.count; ++piece) {
    for (int axis = 0; axis < 3; ++axis) {
      pieces.corners[0][axis][piece] = screen[0][axis];
      pieces.corners[1][axis][piece] = screen[piece + 1][axis];
      pieces.corners[2][axis][piece] = screen[piece + 2][axis];
    }
  }
  return static_cast<uint32_t>(polygon.count - 2);
}

}  // namespace vbake::raster
