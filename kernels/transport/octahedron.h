// The octahedral map: the sphere unfolded onto a square, with +Y in the middle and no trigonometry.
#ifndef VBAKE_KERNELS_TRANSPORT_OCTAHEDRON_H
#define VBAKE_KERNELS_TRANSPORT_OCTAHEDRON_H

#include "kernels/transport/portable.h"

VB_BEGIN_KERNEL

VB_FUNCTION float fold_over(float own, float other) {
  return (1.0F - magnitude(other)) * (own < 0.0F ? -1.0F : 1.0F);
}

// The row-major index of the cell that holds direction `d`, in a grid of `side` by `side`.
VB_FUNCTION uint cell_of_direction(Vec3 d, uint side) {
  const Vec3 p = d * (1.0F / (magnitude(d.x) + magnitude(d.y) + magnitude(d.z)));
  const float middle = 0.5F * (float)side;
  const float column = ((p.y < 0.0F ? fold_over(p.x, p.z) : p.x) * 0.99999F + 1.0F) * middle;
  const float row = ((p.y < 0.0F ? fold_over(p.z, p.x) : p.z) * 0.99999F + 1.0F) * middle;
  return (uint)row * side + (uint)column;
}

VB_FUNCTION Vec3 direction_of_cell(uint cell, uint side) {
  const uint row = cell / side;
  const float a = (float)(2 * (cell % side) + 1) / (float)side - 1.0F;
  const float b = (float)(2 * row + 1) / (float)side - 1.0F;
  const float y = 1.0F - magnitude(a) - magnitude(b);
  const Vec3 p = y < 0.0F ? vec3(fold_over(a, b), y, fold_over(b, a)) : vec3(a, y, b);
  return p * (1.0F / square_root(dot(p, p)));
}

VB_END_KERNEL

#endif
