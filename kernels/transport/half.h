// IEEE float16, in which bounced light is stored. Packing and unpacking have no branches, so they
// vectorise, and are exact, so every device agrees.
#ifndef VBAKE_KERNELS_TRANSPORT_HALF_H
#define VBAKE_KERNELS_TRANSPORT_HALF_H

#include "kernels/transport/portable.h"

#define VB_SMALLEST_NORMAL_HALF 0x38800000U  // 2^-14, as a float
#define VB_HALF_EXPONENT_SHIFT (112U << 23)

VB_BEGIN_KERNEL

VB_FUNCTION ushort pack_half(float value) {
  const uint bits = bits_of_float(value);
  const uint abs_bits = bits & 0x7FFFFFFFU;
  const uint normal = (abs_bits - VB_HALF_EXPONENT_SHIFT + 0xFFFU + ((abs_bits >> 13) & 1U)) >> 13;
  // Adding 0.5 rounds to a subnormal half: a float's ulp at 0.5 equals that of a subnormal half.
  const uint subnormal = bits_of_float(float_of_bits(abs_bits) + 0.5F) - bits_of_float(0.5F);
  const uint is_subnormal = abs_bits < VB_SMALLEST_NORMAL_HALF ? ~0U : 0U;
  return (ushort)(((bits >> 16) & 0x8000U) | (subnormal & is_subnormal) | (normal & ~is_subnormal));
}

VB_FUNCTION float unpack_half(ushort packed) {
  const uint abs_bits = packed & 0x7FFFU;
  const uint normal = (abs_bits << 13) + VB_HALF_EXPONENT_SHIFT;
  const uint subnormal = bits_of_float((float)(int)abs_bits * 0x1p-24F);
  const uint is_subnormal = abs_bits < 0x400U ? ~0U : 0U;
  return float_of_bits(((packed & 0x8000U) << 16) | (subnormal & is_subnormal) |
                       (normal & ~is_subnormal));
}

// Values up to `largest` suit a half once they are divided by 2 to this power.
VB_FUNCTION int exponent_for_halves(float largest) {
  return (int)(bits_of_float(larger(largest, 1e-30F)) >> 23) - 127 - 14;
}

VB_FUNCTION float power_of_two(int exponent) { return float_of_bits((uint)(exponent + 127) << 23); }

VB_END_KERNEL

#endif
