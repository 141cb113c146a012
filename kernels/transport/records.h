// The inputs and outputs of the trace pass. A site is a welded vertex.
#ifndef VBAKE_KERNELS_TRANSPORT_RECORDS_H
#define VBAKE_KERNELS_TRANSPORT_RECORDS_H

#include "kernels/transport/world.h"

#define VB_PATCH_BITS 20U
#define VB_SECOND_HALF 0x80000000U

VB_BEGIN_KERNEL

// A triangle as a source of samples. Each sample serves all of its corners in the same block.
typedef struct Patch {
  uint triangle;
  uint site[3];    // each corner's site, counted from the block's first site
  float share[3];  // the patch's share of each site's surface; zero for a corner that is not served
  // Zero to sample the whole triangle. Otherwise all samples start from one point near the served
  // corner, and this is the barycentric weight of each of the other two corners.
  float inset;
  // The rest is for the surface fit. Where `tries` is 0, all points are taken to be seen alike, and
  // each gives one sample. Otherwise a survey ray tries each point, and one that is kept gives
  // four.
  uint tries;
  float points;   // for each sample of the budget
  float ceiling;  // the seen weight that a point stands for; one with more is always kept
} Patch;

// Sums of the hat functions over a patch's samples.
typedef struct HatSums {
  float hats[3];
  float pairs[3];       // products of a corner's hat and the next one's
  float imbalances[3];  // the hats of one half of the samples, less those of the other
} HatSums;

// How a patch's samples add to its sites, once their number is known.
typedef struct PatchWeights {
  uint site[3];
  float scale[3];
} PatchWeights;

typedef struct SiteSamples {
  float count;      // that many independent samples of equal weight would be as noisy
  float imbalance;  // the weight of one half of the samples less that of the other, out of 1
} SiteSamples;

// What the surface fit needs to know of a triangle's samples.
typedef struct FitSums {
  uint triangle;
  float weight;   // the seen area that each sample stands for
  float hats[3];  // as in HatSums
  float pairs[3];
} FitSums;

// A sample's path, ended at a site whose light stands for the rest of it.
typedef struct Link {
  // Low VB_PATCH_BITS: the patch, counted from the block's first. High bits: the octahedral cell of
  // the path's first direction, if the row has directional columns.
  uint source;
  uint target;           // with VB_SECOND_HALF, if the path is in that half of the samples
  ushort throughput[3];  // in 65535ths, the target's albedo included
  uchar packed_uv[2];    // the barycentrics of the path's start: see corner_weights
} Link;

VB_FUNCTION uint patch_of_link(VB_GLOBAL const Link* link) {
  return link->source & ((1U << VB_PATCH_BITS) - 1U);
}

VB_FUNCTION uint target_of_link(VB_GLOBAL const Link* link) {
  return link->target & ~VB_SECOND_HALF;
}

// A sample's weight for each corner, from barycentrics u and v in 255ths. Never zero, so that a
// site with a single sample still has a mean.
VB_FUNCTION Vec3 corner_weights(int u, int v) {
  const Vec3 steps =
      vec3(larger(254.0F - (float)u - (float)v, 0.25F), (float)u + 0.5F, (float)v + 0.5F);
  return steps * (1.0F / 255.0F);
}

VB_END_KERNEL

#endif
