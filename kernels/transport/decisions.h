// Which random numbers each decision on a path takes. No two decisions share any: their product
// would then be wrong, however many samples were taken.
#ifndef VBAKE_KERNELS_TRANSPORT_DECISIONS_H
#define VBAKE_KERNELS_TRANSPORT_DECISIONS_H

#include "kernels/transport/sampling.h"

VB_BEGIN_KERNEL

// How a path starts is one Sobol point, so that these decisions are stratified together.
enum StartDimension { kDirectionA, kDirectionB, kPositionA, kPositionB, kWheelAngle, kWhichSide };

// Each of these has a sequence of its own at each depth. Light group g has the last two, plus 2 g.
enum Decision {
  kKeepPoint,
  kBounceDirection,
  kPassLayer,
  kLinkCorner,
  kRoulette,
  kPickSkySpot,
  kPickLamp,
  kPickEmitter
};

// One more Decision, past those of any light group.
#define VB_PICK_DIFFUSE_SIDE 0xFFFFU

VB_FUNCTION uint seed_of_decision(uint seed, uint depth, uint decision) {
  return mix_bits(seed + (depth << 16 | decision) * 0x632BE5ABU + 1U);
}

// Three numbers for a decision, stratified over the indices.
VB_FUNCTION Vec3 stratified_numbers(VB_GLOBAL const uint* table, uint seed, uint index) {
  const uint shuffled = shuffle_index(seed, index);
  return vec3(sobol_number(table, seed, shuffled, 0), sobol_number(table, seed, shuffled, 1),
              sobol_number(table, seed, shuffled, 2));
}

VB_END_KERNEL

#endif
