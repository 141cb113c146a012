// A bounce: each link brings the light of its target, from an earlier bounce, to its patch's sites.
#ifndef VBAKE_KERNELS_TRANSPORT_GATHER_H
#define VBAKE_KERNELS_TRANSPORT_GATHER_H

#include "kernels/transport/transport.h"

VB_BEGIN_KERNEL

VB_FUNCTION Vec3 light_of_groups(const RowLayout* layout, VB_GLOBAL const Vec4* row) {
  Vec3 light = grey(0.0F);
  for (uint g = 0; g < layout->groups; ++g) light = light + rgb_of(row[layout->first_group + g]);
  return light;
}

VB_FUNCTION Vec3 light_of_sky(const RowLayout* layout, Vec3 sky_color, VB_GLOBAL const Vec4* row) {
  if (layout->sky != VB_NONE) return rgb_of(row[layout->sky]);
  return rgb_of(row[0]) * sky_color * (1.0F / VB_SH_CONSTANT);
}

// `earlier` has a row for every site that a link can end at, and `sums` are the three rows of the
// link's patch.
VB_FUNCTION void gather_link(const Constants* constants, VB_GLOBAL const Link* link,
                             VB_GLOBAL const Vec4* earlier, VB_GLOBAL Vec4* sums) {
  const RowLayout* layout = &constants->row;
  const Vec4 throughput =
      vec4(link->throughput[0], link->throughput[1], link->throughput[2], 0.0F) * (1.0F / 65535.0F);
  const Vec3 weights = corner_weights(link->packed_uv[0], link->packed_uv[1]);
  VB_GLOBAL const Vec4* target = earlier + (size_t)target_of_link(link) * layout->columns;
  const bool directional = layout->directional != VB_NONE;
  add_row_to_corners(weights, throughput, target, layout->coefficients, layout->columns, sums);
  for (uint c = layout->coefficients; c < layout->first_group + layout->groups; ++c)
    add_to_corners(weights, with_square(rgb_of(target[c] * throughput)), layout->columns, &sums[c]);
  // A link passes on its target's noise, and adds that of having picked this target.
  const float half_sign = (link->target & VB_SECOND_HALF) != 0 ? -1.0F : 1.0F;
  for (uint i = 0; i < count_differences(layout); ++i) {
    const uint c = layout->first_difference + i;
    const Vec4 light = target[light_of_difference(layout, i)] * half_sign + target[c];
    add_to_corners(weights, light * throughput, layout->columns, &sums[c]);
  }
  if (!directional) return;

  const Vec3 light =
      light_of_sky(layout, sky_color_of(constants), target) + light_of_groups(layout, target);
  float sh[4];
  evaluate_sh(direction_of_cell(link->source >> VB_PATCH_BITS, VB_LINK_DIRECTIONS), 4, sh);
  for (uint k = 1; k < 4; ++k)
    add_to_corners(weights, with_w(light * rgb_of(throughput) * sh[k], 0.0F), layout->columns,
                   &sums[layout->directional + k - 1]);
}

VB_END_KERNEL

#endif
