// Adds to the three rows of a patch's sums, each by the weight of its corner. `columns` is the
// length of a row. A CPU takes two columns at a time: left to itself, its compiler would take the
// colours apart and put them together again.
#ifndef VBAKE_KERNELS_TRANSPORT_CORNER_ROWS_H
#define VBAKE_KERNELS_TRANSPORT_CORNER_ROWS_H

#include "kernels/transport/portable.h"

VB_BEGIN_KERNEL

#ifdef VB_ON_GPU

VB_FUNCTION void add_to_corners(Vec3 weights, Vec4 light, uint columns, VB_GLOBAL Vec4* sum) {
  VB_GLOBAL Vec4* second = sum + columns;
  VB_GLOBAL Vec4* third = second + columns;
  *sum = *sum + light * weights.x;
  *second = *second + light * weights.y;
  *third = *third + light * weights.z;
}

#else

using OneColumn [[gnu::vector_size(16), gnu::may_alias]] = float;
using TwoColumns [[gnu::vector_size(32), gnu::aligned(16), gnu::may_alias]] = float;

VB_FUNCTION void add_to_corners(Vec3 weights, Vec4 light, size_t columns, Vec4* sum) {
  const OneColumn one{light.x, light.y, light.z, light.w};
  *reinterpret_cast<OneColumn*>(sum) += one * weights.x;
  *reinterpret_cast<OneColumn*>(sum + columns) += one * weights.y;
  *reinterpret_cast<OneColumn*>(sum + 2 * columns) += one * weights.z;
}

VB_FUNCTION void add_two_to_corners(Vec3 weights, Vec4 tint, const TwoColumns* values,
                                    size_t columns, Vec4* sums) {
  const TwoColumns two =
      *values * TwoColumns{tint.x, tint.y, tint.z, tint.w, tint.x, tint.y, tint.z, tint.w};
  *reinterpret_cast<TwoColumns*>(sums) += two * weights.x;
  *reinterpret_cast<TwoColumns*>(sums + columns) += two * weights.y;
  *reinterpret_cast<TwoColumns*>(sums + 2 * columns) += two * weights.z;
}

#define VB_HAS_COLUMN_PAIRS
#endif

// Adds `light` times each of `count` factors to as many columns.
VB_FUNCTION void add_multiples_to_corners(Vec3 weights, Vec4 light, const float* factors,
                                          uint count, uint columns, VB_GLOBAL Vec4* sums) {
  size_t c = 0;
#ifdef VB_HAS_COLUMN_PAIRS
  for (; c + 1 < count; c += 2) {
    const TwoColumns pair = __builtin_shufflevector(
        factors[c] - TwoColumns{}, factors[c + 1] - TwoColumns{}, 0, 1, 2, 3, 12, 13, 14, 15);
    add_two_to_corners(weights, light, &pair, columns, sums + c);
  }
#endif
  for (; c < count; ++c) add_to_corners(weights, light * factors[c], columns, sums + c);
}

// Adds `tint` times each of the first `count` columns of `row`.
VB_FUNCTION void add_row_to_corners(Vec3 weights, Vec4 tint, VB_GLOBAL const Vec4* row, uint count,
                                    uint columns, VB_GLOBAL Vec4* sums) {
  size_t c = 0;
#ifdef VB_HAS_COLUMN_PAIRS
  for (; c + 1 < count; c += 2)
    add_two_to_corners(weights, tint, reinterpret_cast<const TwoColumns*>(row + c), columns,
                       sums + c);
#endif
  for (; c < count; ++c) add_to_corners(weights, row[c] * tint, columns, sums + c);
}

// Adds `scale` times a row to another.
VB_FUNCTION void add_to_row(VB_GLOBAL const Vec4* row, float scale, uint columns,
                            VB_GLOBAL Vec4* sums) {
  size_t c = 0;
#ifdef VB_HAS_COLUMN_PAIRS
  for (; c + 1 < columns; c += 2)
    *reinterpret_cast<TwoColumns*>(sums + c) +=
        *reinterpret_cast<const TwoColumns*>(row + c) * scale;
#endif
  for (; c < columns; ++c) sums[c] = sums[c] + row[c] * scale;
}

VB_END_KERNEL

#endif
