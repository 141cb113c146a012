// Vectors of four or eight lanes. Highway compiles each -inl.h once for each instruction set.
#if defined(VBAKE_RASTER_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VBAKE_RASTER_LANES_INL_H
#undef VBAKE_RASTER_LANES_INL_H
#else
#define VBAKE_RASTER_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/raster/canvas.h"

HWY_BEFORE_NAMESPACE();
namespace vbake::raster::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;

inline constexpr CappedTag<float, kPacket> kFloats;
inline constexpr RebindToSigned<decltype(kFloats)> kInts;
inline constexpr auto kLanes = static_cast<int32_t>(MaxLanes(kFloats));
using Floats = Vec<decltype(kFloats)>;
using Ints = Vec<decltype(kInts)>;
using LaneMask = Mask<decltype(kFloats)>;

inline constexpr float kHuge = 1e30F;

// One vector in memory.
template <class T>
struct alignas(sizeof(Floats)) Stored {
  T lanes[kLanes];
};

HWY_INLINE Floats splat(float value) { return Set(kFloats, value); }
HWY_INLINE Floats load(const float* values) { return Load(kFloats, values); }
HWY_INLINE void store(Floats values, float* to) { Store(values, kFloats, to); }
HWY_INLINE bool any(LaneMask mask) { return !AllFalse(kFloats, mask); }
HWY_INLINE float least(Floats values) { return GetLane(MinOfLanes(kFloats, values)); }

HWY_INLINE uint32_t bits_of(LaneMask mask) {
  uint8_t bytes[8]{};
  StoreMaskBits(kFloats, mask, bytes);
  return bytes[0];
}

// The first pixel whose centre is at `edge` or past it.
HWY_INLINE Floats first_centre(Floats edge) { return Ceil(edge - splat(0.5F)); }

// Rounds to the nearest integer, for magnitudes up to a few million. It avoids the cost of
// ConvertTo's overflow handling.
HWY_INLINE Ints round_small(Floats value) {
  const Floats shift = splat(0x1.8p23F);
  return BitCast(kInts, value + shift) - BitCast(kInts, shift);
}

HWY_INLINE int32_t band_of(int32_t row) {
  return static_cast<int32_t>(static_cast<uint32_t>(row) / kLanes);
}

struct Points {
  Floats x, y, z;

  HWY_INLINE Floats dot(const glm::vec4& row) const {
    return MulAdd(x, splat(row.x), MulAdd(y, splat(row.y), MulAdd(z, splat(row.z), splat(row.w))));
  }
};

HWY_INLINE Points load_points(const float (&axes)[3][kPacket], int32_t lane, glm::vec3 origin) {
  return {load(axes[0] + lane) - splat(origin.x), load(axes[1] + lane) - splat(origin.y),
          load(axes[2] + lane) - splat(origin.z)};
}

// A triangle's depth plane, biased slightly away from the eye. `least` is its minimum nearness.
struct DepthPlane {
  float x, y, nearness;  // at one corner
  float x_slope, y_slope, least;
};

// A triangle's span in each row of a band. A band has one row of pixels per lane.
struct BandSpans {
  int32_t band;
  Floats left, right;  // equal in a row that the triangle misses
  int32_t first_column, end_column;
};

}  // namespace vbake::raster::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
