// Sums of a patch's samples, and how they become the rows of its sites.
//
// A patch has three rows of sums at each depth, one for each corner, weighted by its hat function.
#ifndef VBAKE_KERNELS_TALLY_H
#define VBAKE_KERNELS_TALLY_H

#include "kernels/sh.h"
#include "kernels/transport.h"

VB_BEGIN_KERNEL

// `drift` has three rows of one float for each coefficient. They sum how far each Y_k is from its
// exact mean, which is the error that these directions would give under an open sky.
VB_FUNCTION void tally_start(const LightPath* path, uint coefficients, VB_GLOBAL float* drift) {
  float sampled[VB_MAX_COEFFICIENTS];
  float exact[VB_MAX_COEFFICIENTS];
  evaluate_sh(path->direction, coefficients, sampled);
  evaluate_sh(path->normal, coefficients, exact);
  const Vec3 weights = corner_weights(path->place[0], path->place[1]);
  for (uint k = 1; k < coefficients; ++k) {
    const float value = sampled[k] - cosine_lobe(k) * exact[k];
    drift[k] += weights.x * value;
    drift[coefficients + k] += weights.y * value;
    drift[2 * coefficients + k] += weights.z * value;
  }
}

VB_FUNCTION void add_to_corners(Vec3 weights, Vec4 light, uint columns, VB_GLOBAL Vec4* sum) {
  VB_GLOBAL Vec4* second = sum + columns;
  VB_GLOBAL Vec4* third = second + columns;
  *sum = *sum + light * weights.x;
  *second = *second + light * weights.y;
  *third = *third + light * weights.z;
}

VB_FUNCTION Vec4 carried_light(const LightPath* path, uint depth) {
  return vec4(path->throughput.x, path->throughput.y, path->throughput.z, depth == 0 ? 1.0F : 0.0F);
}

VB_FUNCTION void tally_sky(const LightPath* path, uint depth, uint coefficients, uint columns,
                           VB_GLOBAL Vec4* sums) {
  float sh[VB_MAX_COEFFICIENTS];
  evaluate_sh(path->direction, coefficients, sh);
  const Vec3 weights = corner_weights(path->place[0], path->place[1]);
  const Vec4 light = carried_light(path, depth);
  for (uint k = 0; k < coefficients; ++k) add_to_corners(weights, light * sh[k], columns, &sums[k]);
}

VB_FUNCTION void tally_sun(const LightPath* path, uint depth, float cosine, uint columns,
                           VB_GLOBAL Vec4* sums) {
  add_to_corners(corner_weights(path->place[0], path->place[1]),
                 carried_light(path, depth) * cosine, columns, &sums[columns - 1]);
}

// Adds a patch's three rows of sums to the rows of its block.
VB_FUNCTION void spread_sums(VB_GLOBAL const Spread* spread, VB_GLOBAL const Vec4* sums,
                             uint columns, VB_GLOBAL Vec4* rows) {
  for (size_t corner = 0; corner < 3; ++corner) {
    VB_GLOBAL Vec4* row = rows + (size_t)spread->site[corner] * columns;
    const float scale = spread->scale[corner];
    for (uint c = 0; c < columns; ++c) row[c] = row[c] + sums[corner * columns + c] * scale;
  }
}

// A control variate: takes a site's mean drift out of its direct light, as far as the site is open.
// An open surface then has the exact SH of its cosine, and so no mottling under any sky.
VB_FUNCTION void remove_drift(VB_GLOBAL const float* drift, uint coefficients,
                              VB_GLOBAL Vec4* row) {
  const Vec4 open = row[0] * (1.0F / VB_SH_CONSTANT);
  for (uint k = 1; k < coefficients; ++k) row[k] = row[k] + open * -drift[k];
}

VB_END_KERNEL

#endif
