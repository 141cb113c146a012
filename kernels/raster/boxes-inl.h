// Projects boxes to rectangles on the screen, a packet at a time.
#include "kernels/raster/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

struct alignas(32) RectPacket {
  int32_t left[kPacket], top[kPacket], right[kPacket], bottom[kPacket];
  float nearness[kPacket];
  float distance[kPacket];  // the sort key for drawing front to back

  PixelRect rect(size_t lane) const { return {left[lane], top[lane], right[lane], bottom[lane]}; }
};

enum class Pixels { kTouched, kCentresInside };

HWY_INLINE void pack_boxes(const Box* boxes, BoxPacket& packet) {
  static_assert(sizeof(Box) == 6 * sizeof(float));
  for (int32_t lane = 0; lane < int32_t{kPacket}; lane += kLanes) {
    Floats first[3];
    Floats second[3];
    LoadInterleaved3(kFloats, reinterpret_cast<const float*>(boxes + lane), first[0], first[1],
                     first[2]);
    LoadInterleaved3(kFloats, reinterpret_cast<const float*>(boxes + lane + kLanes / 2), second[0],
                     second[1], second[2]);
    for (size_t axis = 0; axis < 3; ++axis) {
      store(ConcatEven(kFloats, second[axis], first[axis]), packet.low[axis] + lane);
      store(ConcatOdd(kFloats, second[axis], first[axis]), packet.high[axis] + lane);
    }
  }
}

// How far the box reaches along a row, either way from its centre.
HWY_INLINE Floats extent_along(const Points& half, const glm::vec4& row) {
  return half.dot({std::abs(row.x), std::abs(row.y), std::abs(row.z), 0});
}

struct Outline {
  Floats left, top, right, bottom;
};

HWY_INLINE Outline outline_corners(const Projection& projection, const Points& centre,
                                   const Points& half) {
  const glm::vec4& x = projection.rows[Projection::kX];
  const glm::vec4& y = projection.rows[Projection::kY];
  const glm::vec4& w = projection.rows[Projection::kW];
  const Floats halves[3]{half.x, half.y, half.z};
  Points corners[8]{{centre.dot(x), centre.dot(y), centre.dot(w)}};
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const Points step{halves[axis] * splat(x[axis]), halves[axis] * splat(y[axis]),
                      halves[axis] * splat(w[axis])};
#pragma GCC unroll 4
    for (int i = 0; i < 1 << axis; ++i) {
      const Points from = corners[i];
      corners[i] = {from.x - step.x, from.y - step.y, from.z - step.z};
      corners[i + (1 << axis)] = {from.x + step.x, from.y + step.y, from.z + step.z};
    }
  }
  Outline outline{splat(kHuge), splat(kHuge), splat(-kHuge), splat(-kHuge)};
#pragma GCC unroll 8
  for (const Points& corner : corners) {
    const Floats scale = splat(1) / corner.z;
    outline.left = Min(outline.left, corner.x * scale);
    outline.right = Max(outline.right, corner.x * scale);
    outline.top = Min(outline.top, corner.y * scale);
    outline.bottom = Max(outline.bottom, corner.y * scale);
  }
  return outline;
}

// Returns a bit for each box that has a pixel in view. A box that reaches the plane of the eye, or
// is not finite, covers the screen and is nearer than anything.
template <Pixels kPixels>
HWY_INLINE uint32_t project_boxes(const Projection& projection, const BoxPacket& boxes,
                                  RectPacket& rects) {
  const glm::vec3 origin = glm::abs(projection.origin);
  uint32_t in_view = 0;
  for (int32_t lane = 0; lane < int32_t{kPacket}; lane += kLanes) {
    const Points low = load_points(boxes.low, lane, projection.origin);
    const Points high = load_points(boxes.high, lane, projection.origin);
    const Floats middle = splat(0.5F);
    const Points centre{(low.x + high.x) * middle, (low.y + high.y) * middle,
                        (low.z + high.z) * middle};
    Points half{high.x - centre.x, high.y - centre.y, high.z - centre.z};
    // Pad the box beyond any rounding error, so that no part hides itself or what lies flat on it.
    const Floats size =
        Abs(centre.x) + Abs(centre.y) + Abs(centre.z) + Abs(half.x) + Abs(half.y) + Abs(half.z);
    const Floats margin =
        MulAdd(size, splat(4e-6F), splat(2e-7F * (origin.x + origin.y + origin.z)));
    half = {Abs(half.x) + margin, Abs(half.y) + margin, Abs(half.z) + margin};

    LaneMask outside = FirstN(kFloats, 0);
    for (size_t plane = 0; plane < Projection::kPlanes; ++plane) {
      const glm::vec4& row = projection.rows[plane];
      outside = Or(outside, centre.dot(row) + extent_along(half, row) < splat(0));
    }
    if (AllTrue(kFloats, outside)) continue;

    const glm::vec4& w = projection.rows[Projection::kW];
    const glm::vec4& depth = projection.rows[Projection::kDepth];
    const glm::vec4& near = projection.rows[Projection::kNear];
    const Floats least_w = centre.dot(w) - extent_along(half, w);
    const LaneMask ahead = And(least_w > splat(0), size < splat(kHuge));
    store(
        IfThenElse(ahead, (centre.dot(depth) + extent_along(half, depth)) / least_w, splat(kHuge)),
        rects.nearness + lane);
    store(centre.dot(near), rects.distance + lane);

    const Outline outline = outline_corners(projection, centre, half);
    const auto put_range = [&](Floats from, Floats to, float pixels, int32_t* first, int32_t* end)
                               HWY_ATTR {
                                 from = IfThenElseZero(ahead, from);
                                 to = IfThenElse(ahead, to, splat(pixels));
                                 if constexpr (kPixels == Pixels::kTouched) {
                                   from = Clamp(Floor(from), splat(0), splat(pixels - 1));
                                   to = Clamp(Floor(to), splat(0), splat(pixels - 1)) + splat(1);
                                 } else {
                                   from = Clamp(first_centre(from), splat(0), splat(pixels));
                                   to = Clamp(first_centre(to), splat(0), splat(pixels));
                                   outside = Or(outside, from >= to);
                                 }
                                 Store(round_small(from), kInts, first + lane);
                                 Store(round_small(to), kInts, end + lane);
                               };
    put_range(outline.left, outline.right, projection.size.x, rects.left, rects.right);
    put_range(outline.top, outline.bottom, projection.size.y, rects.top, rects.bottom);
    in_view |= bits_of(Not(outside)) << lane;
  }
  return in_view;
}

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
