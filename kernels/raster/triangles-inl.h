// Rasterises triangles to spans of pixels, a packet at a time. An edge is always followed down from
// its upper end, and a span includes its left end but not its right, so neighbours leave no crack.
#include <bit>

#include "kernels/raster/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

inline constexpr float kPlacementError = 1.0F / 128;  // in pixels: bounds a corner's position error
// Triangles of up to this many rows are quicker to fill than to test for occlusion first.
inline constexpr int32_t kMaxUntestedRows = 16;

// Corners are sorted from the top.
struct TriangleSetup {
  Stored<float> x[2], y[3];
  Stored<float> long_slope, upper_slope, lower_slope;
  Stored<float> nearness, x_slope, y_slope, least, most;
  Stored<int32_t> left, top, right, bottom;
};

HWY_INLINE void sort_by_y(Points& a, Points& b) {
  const LaneMask swap = b.y < a.y;
  const Points first{IfThenElse(swap, b.x, a.x), Min(a.y, b.y), IfThenElse(swap, b.z, a.z)};
  b = {IfThenElse(swap, a.x, b.x), Max(a.y, b.y), IfThenElse(swap, a.z, b.z)};
  a = first;
}

// Returns a bit for each triangle that may cover a pixel's centre.
HWY_INLINE uint32_t set_up_triangles(const Projection& projection, Points a, Points b, Points c,
                                     LaneMask live, TriangleSetup& setup) {
  const glm::vec2 size = projection.size;
  const Floats left = Max(first_centre(Min(a.x, Min(b.x, c.x))), splat(0));
  const Floats right = Min(first_centre(Max(a.x, Max(b.x, c.x))), splat(size.x));
  const Floats top = Max(first_centre(Min(a.y, Min(b.y, c.y))), splat(0));
  const Floats bottom = Min(first_centre(Max(a.y, Max(b.y, c.y))), splat(size.y));
  const Floats signed_area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
  live = And(And(live, signed_area * splat(projection.facing) >= splat(0)),
             And(left < right, top < bottom));
  if (!any(live)) return 0;
  Store(round_small(left), kInts, setup.left.lanes);
  Store(round_small(right), kInts, setup.right.lanes);
  Store(round_small(top), kInts, setup.top.lanes);
  Store(round_small(bottom), kInts, setup.bottom.lanes);

  sort_by_y(a, b);
  sort_by_y(b, c);
  sort_by_y(a, b);
  const Points u{b.x - a.x, b.y - a.y, b.z - a.z};
  const Points v{c.x - a.x, c.y - a.y, c.z - a.z};
  store(a.x, setup.x[0].lanes);
  store(b.x, setup.x[1].lanes);
  store(a.y, setup.y[0].lanes);
  store(b.y, setup.y[1].lanes);
  store(c.y, setup.y[2].lanes);
  store(v.x / v.y, setup.long_slope.lanes);
  store(u.x / u.y, setup.upper_slope.lanes);
  store((c.x - b.x) / (c.y - b.y), setup.lower_slope.lanes);

  const Floats per_area = splat(1) / (u.x * v.y - v.x * u.y);
  const Floats x_slope = (u.z * v.y - v.z * u.y) * per_area;
  const Floats y_slope = (v.z * u.x - u.z * v.x) * per_area;
  const Floats farthest = Min(a.z, Min(b.z, c.z));
  const Floats nearest = Max(a.z, Max(b.z, c.z));
  // A sliver's area is a small difference of large products, so its slopes are imprecise too.
  const Floats sliver = (Abs(u.x * v.y) + Abs(v.x * u.y)) * Abs(per_area);
  const Floats rounding = MulAdd(nearest - farthest, sliver, Abs(nearest)) * splat(1e-6F);
  const Floats margin = MulAdd(Abs(x_slope) + Abs(y_slope), splat(kPlacementError), rounding);
  store(a.z - margin, setup.nearness.lanes);
  store(nearest, setup.most.lanes);
  store(x_slope, setup.x_slope.lanes);
  store(y_slope, setup.y_slope.lanes);
  store(NegMulAdd(Abs(farthest), splat(1e-6F), farthest), setup.least.lanes);
  return bits_of(And(live, margin < splat(kHuge)));
}

// One triangle's edges, broadcast to every lane.
struct Edges {
  Floats top_x, top_y, middle_x, middle_y, bottom_y, long_slope, upper_slope, lower_slope;

  HWY_INLINE Floats on_long(Floats y) const { return MulAdd(y - top_y, long_slope, top_x); }
  HWY_INLINE Floats on_short(Floats y) const {
    return IfThenElse(y < middle_y, MulAdd(y - top_y, upper_slope, top_x),
                      MulAdd(y - middle_y, IfThenElseZero(y > middle_y, lower_slope), middle_x));
  }
};

// Finds the columns that a wide triangle reaches in each of the next kLanes bands.
HWY_INLINE void find_band_columns(const Edges& edges, const PixelRect& rect, int32_t row,
                                  Stored<int32_t>& first, Stored<int32_t>& end) {
  const Floats top =
      Max(MulAdd(Iota(kFloats, 0), splat(kLanes), splat(static_cast<float>(row))), edges.top_y);
  const Floats bottom = Min(top + splat(kLanes), edges.bottom_y);
  const Floats bend = edges.on_short(Clamp(edges.middle_y, top, bottom));
  const Floats ends[4]{edges.on_long(top), edges.on_long(bottom), edges.on_short(top),
                       edges.on_short(bottom)};
  const Floats left = Min(bend, Min(Min(ends[0], ends[1]), Min(ends[2], ends[3])));

  const Floats right = Max(bend, Max(Max(ends[0], ends[1]), Max(ends[2], ends[3])));
  Store(Max(round_small(left - splat(0.5F)), Set(kInts, rect.left)), kInts, first.lanes);
  Store(Min(round_small(right + splat(0.5F)), Set(kInts, rect.right)), kInts, end.lanes);
}

template <class Target>
HWY_INLINE void fill_triangle(const TriangleSetup& setup, int t, Target& target) {
  const PixelRect rect{setup.left.lanes[t], setup.top.lanes[t], setup.right.lanes[t],
                       setup.bottom.lanes[t]};
  if (rect.bottom - rect.top > kMaxUntestedRows &&
      target.hides_while_drawing(rect, setup.most.lanes[t]))
    return;
  const Edges edges{splat(setup.x[0].lanes[t]),        splat(setup.y[0].lanes[t]),
                    splat(setup.x[1].lanes[t]),        splat(setup.y[1].lanes[t]),
                    splat(setup.y[2].lanes[t]),        splat(setup.long_slope.lanes[t]),
                    splat(setup.upper_slope.lanes[t]), splat(setup.lower_slope.lanes[t])};
  const DepthPlane plane{setup.x[0].lanes[t],    setup.y[0].lanes[t],    setup.nearness.lanes[t],
                         setup.x_slope.lanes[t], setup.y_slope.lanes[t], setup.least.lanes[t]};
  const bool wide =
      rect.right - rect.left > Target::kMaxNarrowColumns && rect.bottom - rect.top > kLanes;
  Stored<int32_t> first;
  Stored<int32_t> end;
  Store(Set(kInts, rect.left), kInts, first.lanes);
  Store(Set(kInts, rect.right), kInts, end.lanes);
  uint32_t band = 0;
  for (int32_t row = rect.top & -kLanes; row < rect.bottom;
       row += kLanes, band = (band + 1) % kLanes) {
    if (wide && band == 0) find_band_columns(edges, rect, row, first, end);
    const Floats y = Iota(kFloats, 0.5F) + splat(static_cast<float>(row));
    const Floats on_long = edges.on_long(y);
    const Floats on_short = edges.on_short(y);
    const LaneMask inside = And(y >= edges.top_y, y < edges.bottom_y);
    target.fill(
        {band_of(row), IfThenElseZero(inside, Min(on_long, on_short)),
         IfThenElseZero(inside, Max(on_long, on_short)), first.lanes[band], end.lanes[band]},
        plane);
  }
}

template <class Target>
HWY_NOINLINE void fill_triangles(const TriangleSetup& setup, uint32_t live, Target& target) {
  for (; live != 0; live &= live - 1) fill_triangle(setup, std::countr_zero(live), target);
}

template <class Target>
HWY_NOINLINE void draw_clipped(const Projection& projection, const TrianglePacket& packet,
                               const ScreenPacket& projected, uint32_t chosen, Target& target) {
  ScreenPacket pieces{};
  TriangleSetup setup;
  for (; chosen != 0; chosen &= chosen - 1) {
    const auto count = static_cast<int32_t>(clip_triangle(
        projection, packet, projected, static_cast<size_t>(std::countr_zero(chosen)), pieces));
    for (int32_t lane = 0; lane < count; lane += kLanes) {
      const auto corner = [&](int c) HWY_ATTR {
        return load_points(pieces.corners[c], lane, glm::vec3(0));
      };
      const LaneMask live = FirstN(kFloats, static_cast<size_t>(count - lane));
      fill_triangles(setup,
                     set_up_triangles(projection, corner(0), corner(1), corner(2), live, setup),
                     target);
    }
  }
}

// The triangles whose corners are all outside one frustum plane.
HWY_INLINE LaneMask find_outside(const Projection& projection, const TrianglePacket& packet,
                                 int32_t lane) {
  const Points a = load_points(packet.corners[0], lane, projection.origin);
  const Points b = load_points(packet.corners[1], lane, projection.origin);
  const Points c = load_points(packet.corners[2], lane, projection.origin);
  LaneMask inside = FirstN(kFloats, kLanes);
  for (const glm::vec4& plane : std::span(projection.rows).first(Projection::kPlanes))
    inside = And(inside, Max(a.dot(plane), Max(b.dot(plane), c.dot(plane))) >= splat(0));
  return Not(inside);
}

template <class Target>
HWY_INLINE void draw_packet(const Projection& projection, const TrianglePacket& packet,
                            int32_t count, Target& target) {
  const auto& rows = projection.rows;
  const glm::vec2 middle = projection.size / 2.0F;
  for (int32_t lane = 0; lane < count; lane += kLanes) {
    const LaneMask present = FirstN(kFloats, static_cast<size_t>(count - lane));
    LaneMask whole = present;

    Points corners[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      const Points point = load_points(packet.corners[c], lane, projection.origin);
      const Floats scale = splat(1) / point.dot(rows[Projection::kW]);
      corners[c] = {point.dot(rows[Projection::kX]) * scale,
                    point.dot(rows[Projection::kY]) * scale,
                    point.dot(rows[Projection::kDepth]) * scale};
      const LaneMask ahead = Min(point.dot(rows[Projection::kNear]), scale) >= splat(0);
      const Floats beyond = Max(Abs(corners[c].x - splat(middle.x)) - splat(middle.x),
                                Abs(corners[c].y - splat(middle.y)) - splat(middle.y));
      whole = And(whole, And(ahead, beyond <= splat(kGuardBand)));
    }
    TriangleSetup setup;
    if (const uint32_t live =
            set_up_triangles(projection, corners[0], corners[1], corners[2], whole, setup))
      fill_triangles(setup, live, target);
    if (!any(AndNot(whole, present))) continue;
    const uint32_t to_clip =
        bits_of(AndNot(Or(whole, find_outside(projection, packet, lane)), present));
    if (to_clip == 0) continue;
    ScreenPacket projected;
    for (int c = 0; c < 3; ++c) {
      store(corners[c].x, projected.corners[c][0] + lane);
      store(corners[c].y, projected.corners[c][1] + lane);
    }
    draw_clipped(projection, packet, projected, to_clip << lane, target);
  }
}

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
