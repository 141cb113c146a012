// Packing and unpacking are branch-free, so they vectorise, and exact, so every machine agrees.
#include "kernels/cpu/half.h"

#include <algorithm>
#include <bit>

namespace vbake::kernel {
namespace {

constexpr uint kSmallestNormal = 0x38800000;  // 2^-14, as a float
constexpr uint kExponentShift = 112U << 23;

ushort pack(float value) {
  const auto bits = std::bit_cast<uint>(value);
  const uint abs_bits = bits & 0x7FFFFFFF;
  const uint normal = (abs_bits - kExponentShift + 0xFFF + ((abs_bits >> 13) & 1)) >> 13;
  // Adding 0.5 rounds to a subnormal half: a float's ulp at 0.5 equals that of a subnormal half.
  const uint subnormal =
      std::bit_cast<uint>(std::bit_cast<float>(abs_bits) + 0.5F) - std::bit_cast<uint>(0.5F);
  const uint is_subnormal = abs_bits < kSmallestNormal ? ~0U : 0U;
  return static_cast<ushort>(((bits >> 16) & 0x8000) | (subnormal & is_subnormal) |
                             (normal & ~is_subnormal));
}

float unpack(ushort half) {
  const uint abs_bits = half & 0x7FFFU;
  const uint normal = (abs_bits << 13) + kExponentShift;
  const auto subnormal =
      std::bit_cast<uint>(static_cast<float>(static_cast<int>(abs_bits)) * 0x1p-24F);
  const uint is_subnormal = abs_bits < 0x400 ? ~0U : 0U;
  return std::bit_cast<float>(((half & 0x8000U) << 16) | (subnormal & is_subnormal) |
                              (normal & ~is_subnormal));
}

Vec4 scale_of(const Half4& exponents, int sign) {
  const auto power = [&](ushort exponent) {
    return std::ldexp(1.0F, sign * static_cast<int16_t>(exponent));
  };
  return with_w(grey(power(exponents[0])), power(exponents[3]));
}

}  // namespace

// A column's w has a scale of its own, since it may hold squares.
std::vector<Half4> pack_rows(std::span<const Vec4> rows, size_t columns) {
  std::vector<Vec4> scales(columns);
  for (size_t row = 0; row < rows.size(); row += columns) {
    for (size_t c = 0; c < columns; ++c) {
      const Vec4& v = rows[row + c];
      scales[c].x = std::max({scales[c].x, std::abs(v.x), std::abs(v.y), std::abs(v.z)});
      scales[c].w = std::max(scales[c].w, std::abs(v.w));
    }
  }
  std::vector<Half4> halves(columns + rows.size());
  const auto exponent_of = [](float largest) {
    return static_cast<ushort>(std::ilogb(std::max(largest, 1e-30F)) - 14);
  };
  for (size_t c = 0; c < columns; ++c) {
    halves[c] = {exponent_of(scales[c].x), 0, 0, exponent_of(scales[c].w)};
    scales[c] = scale_of(halves[c], -1);
  }
  for (size_t row = 0; row < rows.size(); row += columns) {
    for (size_t c = 0; c < columns; ++c) {
      const Vec4 v = rows[row + c] * scales[c];
      halves[columns + row + c] = {pack(v.x), pack(v.y), pack(v.z), pack(v.w)};
    }
  }
  return halves;
}

void unpack_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows) {
  std::vector<Vec4> scales(columns);
  for (size_t c = 0; c < columns; ++c) scales[c] = scale_of(halves[c], 1);
  for (size_t row = 0; row < rows.size(); row += columns) {
    for (size_t c = 0; c < columns; ++c) {
      const Half4& half = halves[columns + row + c];
      rows[row + c] =
          vec4(unpack(half[0]), unpack(half[1]), unpack(half[2]), unpack(half[3])) * scales[c];
    }
  }
}

}  // namespace vbake::kernel
