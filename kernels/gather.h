// A bounce: each link brings the light of its target, from an earlier bounce, to its patch's sites.
#ifndef VBAKE_KERNELS_GATHER_H
#define VBAKE_KERNELS_GATHER_H

#include "kernels/tally.h"

VB_BEGIN_KERNEL

// `earlier` has a row for every site of the scene, and `sums` are the three rows of the link's
// patch.
VB_FUNCTION void gather_link(VB_GLOBAL const Link* link, VB_GLOBAL const Vec4* earlier,
                             uint columns, VB_GLOBAL Vec4* sums) {
  const Vec4 throughput =
      vec4(link->throughput[0], link->throughput[1], link->throughput[2], 0.0F) * (1.0F / 65535.0F);
  const Vec3 weights = corner_weights(link->place[0], link->place[1]);
  VB_GLOBAL const Vec4* target = earlier + (size_t)link->target * columns;
  for (uint c = 0; c < columns; ++c)
    add_to_corners(weights, target[c] * throughput, columns, &sums[c]);
}

VB_END_KERNEL

#endif
