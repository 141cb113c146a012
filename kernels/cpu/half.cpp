// Both ways are free of branches, so that they vectorise, and exact, so that every machine agrees.
#include "kernels/cpu/half.h"

#include <bit>

namespace vbake::kernel {
namespace {

constexpr uint kSmallestNormal = 0x38800000;  // 2^-14, as a float
constexpr uint kExponentShift = 112U << 23;

ushort pack(float value) {
  const auto bits = std::bit_cast<uint>(value);
  const uint size = bits & 0x7FFFFFFF;
  const uint normal = (size - kExponentShift + 0xFFF + ((size >> 13) & 1)) >> 13;
  // Next to 0.5, a float's last place is worth that of a subnormal half.
  const uint tiny =
      std::bit_cast<uint>(std::bit_cast<float>(size) + 0.5F) - std::bit_cast<uint>(0.5F);
  const uint is_tiny = size < kSmallestNormal ? ~0U : 0U;
  return static_cast<ushort>(((bits >> 16) & 0x8000) | (tiny & is_tiny) | (normal & ~is_tiny));
}

float unpack(ushort half) {
  const uint size = half & 0x7FFFU;
  const uint normal = (size << 13) + kExponentShift;
  const auto tiny = std::bit_cast<uint>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
  const uint is_tiny = size < 0x400 ? ~0U : 0U;
  return std::bit_cast<float>(((half & 0x8000U) << 16) | (tiny & is_tiny) | (normal & ~is_tiny));
}

}  // namespace

std::vector<Half4> pack_halves(std::span<const Vec4> values) {
  std::vector<Half4> halves(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    halves[i] = {pack(values[i].x), pack(values[i].y), pack(values[i].z), pack(values[i].w)};
  }
  return halves;
}

void unpack_halves(std::span<const Half4> halves, std::span<Vec4> values) {
  for (size_t i = 0; i < halves.size(); ++i) {
    values[i] = {unpack(halves[i][0]), unpack(halves[i][1]), unpack(halves[i][2]),
                 unpack(halves[i][3])};
  }
}

}  // namespace vbake::kernel
