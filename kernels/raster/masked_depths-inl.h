// Coverage for each pixel, and depth for each cell of 8 x 4 (after Hasselgren, Andersson and
// Akenine-Moller 2016). All of a cell is at least as near as its floor, and the pixels of its mask
// are at least as near as its layer. A vector is a tile of cells, 32 pixels wide and a band high.
#include <cstring>
#include <vector>

#include "kernels/raster/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

class MaskedDepths {
 public:
  // Triangles up to this many columns wide are quicker to fill than to bound band by band.
  static constexpr int32_t kMaxNarrowColumns = 24;

  MaskedDepths(int32_t width, int32_t height)
      : tiles_((width + kTile - 1) / kTile),
        floors_(static_cast<size_t>(tiles_ * ((height + kLanes - 1) / kLanes))),
        layers_(floors_.size()) {}

  void clear() {
    std::memset(floors_.data(), 0, floors_.size() * sizeof(floors_[0]));
    std::memset(layers_.data(), 0, layers_.size() * sizeof(layers_[0]));
  }

  HWY_INLINE void fill(const BandSpans& spans, const DepthPlane& plane) {
    const int32_t first = spans.first_column & -kTile;
    // x and y are the pixel centre in each cell where the depth plane is farthest.
    const Floats y = cell_rows() + splat(static_cast<float>(spans.band * kLanes) +
                                         (plane.y_slope > 0 ? 0.5F : 3.5F) - plane.y);
    Floats x = cell_columns() +
               splat(static_cast<float>(first) + (plane.x_slope > 0 ? 0.5F : 7.5F) - plane.x);
    const Floats at_corner = MulAdd(y, splat(plane.y_slope), splat(plane.nearness));
    const Floats slope = splat(plane.x_slope);
    const Floats lowest = splat(plane.least);
    const Ints left = round_small(spans.left);
    const Ints right = round_small(spans.right);
    Stored<float>* floors = floors_.data() + spans.band * tiles_;
    Layer* layers = layers_.data() + spans.band * tiles_;
    for (int32_t column = first; column < spans.end_column; column += kTile, x += splat(kTile)) {
      const Floats nearness = Max(MulAdd(x, slope, at_corner), lowest);
      const LaneMask nearer = nearness > load(floors[tile_of(column)].lanes);
      if (!any(nearer)) continue;
      if (!any(RebindMask(kFloats,
                          Or(left > Set(kInts, column), right < Set(kInts, column + kTile))))) {
        raise_floors(nearness, floors[tile_of(column)], layers[tile_of(column)]);
        continue;
      }
      const Ints covered = IfThenElseZero(RebindMask(kInts, nearer), cover(left, right, column));
      merge(covered, nearness, floors[tile_of(column)], layers[tile_of(column)]);
    }
  }

  HWY_INLINE bool hides(const PixelRect& rect, float nearness) const {
    for (int32_t row = rect.top & -kLanes; row < rect.bottom; row += kLanes) {
      const int32_t start = band_of(row) * tiles_;
      for (int32_t column = rect.left & -kTile; column < rect.right; column += kTile) {
        const LaneMask exposed =
            load(floors_.data()[start + tile_of(column)].lanes) <= splat(nearness);
        if (!any(exposed)) continue;
        const Layer& layer = layers_.data()[start + tile_of(column)];
        const Ints y = Iota(kInts, 0) + Set(kInts, row);
        const auto rows = AndNot(y < Set(kInts, rect.top), y < Set(kInts, rect.bottom));
        const Ints wanted =
            cover(Set(kInts, rect.left), IfThenElseZero(rows, Set(kInts, rect.right)), column);
        const Ints occluded =
            IfThenElseZero(RebindMask(kInts, load(layer.nearness.lanes) > splat(nearness)),
                           Load(kInts, layer.mask.lanes));
        if (any(AndNot(is_empty(AndNot(occluded, wanted)), exposed))) return false;
      }
    }
    return true;
  }

  HWY_INLINE bool hides_while_drawing(const PixelRect& rect, float nearness) const {
    return hides(rect, nearness);
  }
  void finish_drawing(const PixelRect& /*rect*/) {}

  float nearness_at(int32_t x, int32_t y) const {
    const int32_t tile = y / kLanes * tiles_ + x / kTile;
    const int32_t cell = y % kLanes / 4 * 4 + x % kTile / 8;
    const Layer& layer = layers_.data()[tile];
    const bool masked = (layer.mask.lanes[cell] >> (y % 4 * 8 + x % 8) & 1) != 0;
    return masked ? layer.nearness.lanes[cell] : floors_.data()[tile].lanes[cell];
  }

 private:
  static constexpr int32_t kTile = 32;
  static constexpr Repartition<uint8_t, decltype(kInts)> kBytes{};

  struct Layer {
    Stored<float> nearness;
    Stored<int32_t> mask;  // a byte for each row
  };

  static HWY_INLINE int32_t tile_of(int32_t column) { return column >> 5; }
  static HWY_INLINE Floats cell_columns() {
    return ConvertTo(kFloats, ShiftLeft<3>(Iota(kInts, 0) & Set(kInts, 3)));
  }
  static HWY_INLINE Floats cell_rows() {
    return ConvertTo(kFloats, Iota(kInts, 0) & Set(kInts, 4));
  }
  static HWY_INLINE LaneMask is_empty(Ints mask) {
    return RebindMask(kFloats, mask == Zero(kInts));
  }

  // Given a start column for each row, returns each cell's mask of the pixels at or past it.
  static HWY_INLINE Ints pixels_from(Ints columns) {
    alignas(16) static constexpr uint8_t kRows[16]{0, 4, 8, 12, 0, 4, 8, 12,
                                                   0, 4, 8, 12, 0, 4, 8, 12};
    alignas(16) static constexpr uint8_t kStarts[16]{0,  0,  0,  0,  8,  8,  8,  8,
                                                     16, 16, 16, 16, 24, 24, 24, 24};
    alignas(16) static constexpr uint8_t kBits[16]{0xFF, 0xFE, 0xFC, 0xF8, 0xF0, 0xE0, 0xC0, 0x80};
    const auto rows = TableLookupBytes(
        BitCast(kBytes, Clamp(columns, Zero(kInts), Set(kInts, kTile))), LoadDup128(kBytes, kRows));
    const auto in_cell = Min(SaturatedSub(rows, LoadDup128(kBytes, kStarts)), Set(kBytes, 8));
    return BitCast(kInts, TableLookupBytes(LoadDup128(kBytes, kBits), in_cell));
  }

  static HWY_INLINE Ints cover(Ints left, Ints right, int32_t column) {
    return AndNot(pixels_from(right - Set(kInts, column)), pixels_from(left - Set(kInts, column)));
  }

  static HWY_INLINE void raise_floors(Floats nearness, Stored<float>& floors, Layer& layer) {
    store(Max(nearness, load(floors.lanes)), floors.lanes);
    const LaneMask stands = load(layer.nearness.lanes) > nearness;
    Store(IfThenElseZero(RebindMask(kInts, stands), Load(kInts, layer.mask.lanes)), kInts,
          layer.mask.lanes);
  }

  // `covered` is empty where `nearness` is not above the floor.
  static HWY_INLINE void merge(Ints covered, Floats nearness, Stored<float>& floors, Layer& layer) {
    const Floats floor = load(floors.lanes);
    const Floats old = load(layer.nearness.lanes);
    const Ints old_mask = Load(kInts, layer.mask.lanes);
    const Ints full = Set(kInts, -1);
    // A triangle behind the layer that adds no pixel would only push the layer back.
    const LaneMask adds = Not(is_empty(
        IfThenElse(RebindMask(kInts, nearness < old), AndNot(old_mask, covered), covered)));
    // A triangle replaces the layer if it is far nearer, or if it covers all of the layer's pixels.
    const LaneMask replaces = And(adds, Or(Or(is_empty(old_mask), nearness - old > old - floor),
                                           is_empty(AndNot(covered, old_mask))));
    const Ints mask = IfThenElse(RebindMask(kInts, replaces), covered, old_mask | covered);
    const Floats merged = IfThenElse(replaces, nearness, IfThenElse(adds, Min(old, nearness), old));
    const LaneMask complete = RebindMask(kFloats, mask == full);
    // A triangle that completes a cell's coverage from behind leaves the nearer layer in place.
    const LaneMask keeps_old = And(complete, And(old > merged, Not(is_empty(old_mask))));
    store(IfThenElse(complete, merged, floor), floors.lanes);
    store(IfThenElse(keeps_old, old, IfThenZeroElse(complete, merged)), layer.nearness.lanes);
    Store(IfThenElse(RebindMask(kInts, keeps_old), old_mask,
                     IfThenZeroElse(RebindMask(kInts, complete), mask)),
          kInts, layer.mask.lanes);
  }

  int32_t tiles_;  // tiles per band
  std::vector<Stored<float>> floors_;
  std::vector<Layer> layers_;
};

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
