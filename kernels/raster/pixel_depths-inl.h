// A depth for each pixel. A vector is one column of a band, and a tile of eight columns has a floor
// that none of its pixels is below, so that a large rectangle is tested by tiles.
#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/raster/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

class PixelDepths {
 public:
  // Triangles up to this many columns wide are quicker to fill than to bound band by band.
  static constexpr int32_t kMaxNarrowColumns = 6;

  PixelDepths(int32_t width, int32_t height)
      : tiles_((width + kTile - 1) / kTile),
        floors_(static_cast<size_t>(tiles_ * ((height + kLanes - 1) / kLanes))),
        columns_(floors_.size() * kTile) {}

  void clear() {
    std::memset(floors_.data(), 0, floors_.size() * sizeof(float));
    std::memset(columns_.data(), 0, columns_.size() * sizeof(columns_[0]));
  }

  HWY_INLINE void fill(const BandSpans& spans, const DepthPlane& plane) {
    const Floats y = Iota(kFloats, 0.5F) + splat(static_cast<float>(spans.band * kLanes) - plane.y);
    const Floats at_corner = MulAdd(y, splat(plane.y_slope), splat(plane.nearness));
    const Floats corner = splat(plane.x);
    const Floats slope = splat(plane.x_slope);
    const Floats lowest = splat(plane.least);
    const Floats left = spans.left;
    const Floats right = spans.right;
    Stored<float>* band = columns_.data() + spans.band * tiles_ * kTile;
    Floats x = splat(static_cast<float>(spans.first_column) + 0.5F);
    for (int32_t column = spans.first_column; column < spans.end_column; ++column) {
      const Floats nearness = Max(MulAdd(x - corner, slope, at_corner), lowest);
      const Floats covered = IfThenElseZero(And(left <= x, x < right), nearness);
      store(Max(covered, load(band[column].lanes)), band[column].lanes);
      x += splat(1);
    }
  }

  HWY_INLINE bool hides(const PixelRect& rect, float nearness) const {
    return scan(rect, nearness, [](int32_t, Floats) HWY_ATTR {});
  }

  // Drawing leaves tile floors too low, which is safe. This test refreshes the floor of each tile
  // that it scans in full and finds to hide the rectangle.
  HWY_INLINE bool hides_while_drawing(const PixelRect& rect, float nearness) {
    return scan(rect, nearness, [&](int32_t tile, Floats farthest) HWY_ATTR {
      floors_.data()[tile] = least(farthest);
    });
  }

  void finish_drawing(const PixelRect& rect) {
    for (int32_t band = rect.top / kLanes; band * kLanes < rect.bottom; ++band) {
      for (int32_t tile = band * tiles_ + rect.left / kTile;
           (tile - band * tiles_) * kTile < rect.right; ++tile)
        floors_.data()[tile] = least(farthest_of(tile * kTile, (tile + 1) * kTile));
    }
  }

  float nearness_at(int32_t x, int32_t y) const {
    return columns_.data()[y / kLanes * tiles_ * kTile + x].lanes[y % kLanes];
  }

 private:
  static constexpr int32_t kTile = 8;

  HWY_INLINE Floats farthest_of(int32_t first, int32_t end) const {
    Floats farthest = load(columns_.data()[first].lanes);
    for (int32_t column = first + 1; column < end; ++column)
      farthest = Min(farthest, load(columns_.data()[column].lanes));
    return farthest;
  }

  template <class OnTile>
  HWY_INLINE bool scan(const PixelRect& rect, float nearness, const OnTile& on_tile) const {
    for (int32_t row = rect.top & -kLanes; row < rect.bottom; row += kLanes) {
      const Ints y = Iota(kInts, 0) + Set(kInts, row);
      const LaneMask rows =
          RebindMask(kFloats, AndNot(y < Set(kInts, rect.top), y < Set(kInts, rect.bottom)));
      const int32_t start = band_of(row) * tiles_ * kTile;
      for (int32_t x = rect.left & -kTile; x < rect.right; x += kTile) {
        const int32_t tile = (start + x) >> 3;
        if (floors_.data()[tile] > nearness) continue;
        const bool whole = x >= rect.left && x + kTile <= rect.right;
        const Floats farthest = whole ? farthest_of(start + x, start + x + kTile)
                                      : farthest_of(start + std::max(x, rect.left),
                                                    start + std::min(x + kTile, rect.right));
        if (any(And(rows, farthest <= splat(nearness)))) return false;
        if (whole) on_tile(tile, farthest);
      }
    }
    return true;
  }

  int32_t tiles_;  // tiles per band
  std::vector<float> floors_;
  std::vector<Stored<float>> columns_;
};

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
