// Plans a patch's samples, round by round, and weighs them once they are traced.
#ifndef VBAKE_KERNELS_TRANSPORT_PLAN_H
#define VBAKE_KERNELS_TRANSPORT_PLAN_H

#include "kernels/transport/budget.h"
#include "kernels/transport/survey.h"

#define VB_MAX_POINTS 0x1p28F  // so that the index of each of their samples fits
#define VB_LEAST_WEIGHT 1e-30F

VB_BEGIN_KERNEL

// A patch's samples for one round.
typedef struct Run {
  uint next;
  uint end;
  uint points;  // a patch with `tries` has points instead, and samples those that it keeps
  uint middle;  // the first point of the second half
} Run;

typedef struct PatchPlan {
  float needs[3];  // the site_need of each corner
  uint taken;
  uint second_half;  // the samples that wait for the round's second half
  float sample_weight;
} PatchPlan;

// The patches around a point share one sequence, so that their directions are stratified together.
// Each has a run in both halves of it, or the halves would differ by where they lie.
typedef struct PointPlan {
  uint taken;
  uint middle;
} PointPlan;

VB_FUNCTION PatchPlan first_plan(bool has_pilot) {
  const float need = has_pilot ? VB_PILOT_NEED : 1.0F;
  const PatchPlan plan = {{need, need, need}, 0, 0, 0.0F};
  return plan;
}

// Rounds to two or three times a power of two, where a run of Sobol points is best stratified.
VB_FUNCTION uint round_count(uint count) {
  const uint step = 1U << highest_bit(count / 2 | 1U);
  return (count + step * 2 / 5) / step * step;
}

VB_FUNCTION VB_GLOBAL const Surface* surface_of_patch(const World* world,
                                                      VB_GLOBAL const Patch* patch) {
  return &world->surfaces[world->triangles[patch->triangle].surface];
}

// `samples` is the block's mean count for a site, here and below.
VB_FUNCTION uint count_new_samples(const World* world, VB_GLOBAL const Patch* patch, float samples,
                                   VB_GLOBAL const PatchPlan* plan) {
  const uint count = round_count(patch_samples(
      patch, load_vec3(plan->needs), samples * surface_of_patch(world, patch)->sample_factor));
  return count > plan->taken ? count - plan->taken : 0;
}

VB_FUNCTION Run take_samples(uint first, uint count, uint middle, VB_GLOBAL PatchPlan* plan) {
  plan->taken += count;
  plan->sample_weight = 1.0F / (float)plan->taken;
  const Run run = {first, first + count, 0, middle};
  return run;
}

VB_FUNCTION Run plan_area_run(const World* world, VB_GLOBAL const Patch* patch, float samples,
                              VB_GLOBAL PatchPlan* plan) {
  const uint count = count_new_samples(world, patch, samples, plan);
  return take_samples(plan->taken, count, plan->taken + count / 2, plan);
}

// All depends on the triangle alone, so that every block that has it draws the same points.
VB_FUNCTION Run plan_seen_run(const World* world, VB_GLOBAL const Patch* patch, float samples,
                              VB_GLOBAL PatchPlan* plan) {
  const float wanted = patch->points * samples * surface_of_patch(world, patch)->sample_factor;
  const bool tries = patch->tries != 0;
  const float rounded = smaller(larger(wanted, 0.5F), VB_MAX_POINTS) + 0.5F;
  uint points = (uint)rounded;
  if (!tries) points = round_count(points);
  plan->sample_weight = patch->ceiling / (float)(points * (tries ? VB_SAMPLES_PER_POINT : 1));
  const Run run = {0, tries ? 0 : points, tries ? points : 0, points / 2};
  return run;
}

// Call it for all patches around the point, before the first half of a round.
VB_FUNCTION void split_point_run(const World* world, VB_GLOBAL const Patch* patch, float samples,
                                 uint index_in_block, VB_GLOBAL PatchPlan* plan,
                                 VB_GLOBAL PointPlan* point) {
  const uint count = count_new_samples(world, patch, samples, plan);
  plan->second_half = (count + index_in_block % 2) / 2;
  point->middle += count - plan->second_half;
}

VB_FUNCTION Run plan_point_run(const World* world, VB_GLOBAL const Patch* patch, float samples,
                               bool is_second_half, VB_GLOBAL PatchPlan* plan,
                               VB_GLOBAL PointPlan* point) {
  const uint count = is_second_half
                         ? plan->second_half
                         : count_new_samples(world, patch, samples, plan) - plan->second_half;
  point->taken += count;
  return take_samples(point->taken - count, count, point->middle, plan);
}

// A patch's needs come from the pilots of the patches around it, and never from its own. Otherwise
// a pilot that found rare light would be diluted by more samples, while one that missed it would
// stand, and a dim room would come out too dark. The patch's `moments` lie `stride` apart.
VB_FUNCTION void measure_needs(VB_GLOBAL const Patch* patch, VB_GLOBAL const Vec4* moments,
                               uint stride, VB_GLOBAL const Vec4* site_moments,
                               VB_GLOBAL PatchPlan* plan) {
  const float other_corners = 0.5F;                           // their weight in a corner's moments
  const Vec4 guess = vec4(1e-3F, 0.5e-3F, 0.3e-3F, 1.5e-3F);  // for a patch with none around it
  Vec4 others[3];
  for (uint corner = 0; corner < 3; ++corner) {
    const float scale = patch->share[corner] * plan->sample_weight;
    others[corner] = splat(0.0F);
    if (scale > 0.0F)
      others[corner] = site_moments[patch->site[corner]] + moments[corner * stride] * -scale;
  }
  const Vec4 shared = (others[0] + others[1] + others[2]) * other_corners + guess;
  for (uint corner = 0; corner < 3; ++corner)
    plan->needs[corner] = site_need(others[corner] + shared);
}

// Normalising by the weights that were drawn, not by their expected sum, makes uniform light exact.
VB_FUNCTION float normalise_weight(float weight, float total) {
  return total > VB_LEAST_WEIGHT ? weight / total : 0.0F;
}

// Adds a patch's corner to its site's samples, whose count is a variance until count_site_samples.
VB_FUNCTION void add_site_samples(VB_GLOBAL const Patch* patch, float weight, float hats,
                                  float imbalance, SiteSamples* site) {
  // A hat function's mean square is half of its mean, unless all samples lie at its peak.
  const float squared_hat = patch->inset > 0.0F ? 1.0F : 0.5F;
  site->count += weight * weight * squared_hat * hats;
  site->imbalance += weight * imbalance;
}

VB_FUNCTION void count_site_samples(SiteSamples* site) {
  site->count = site->count > 0.0F ? larger(1.0F / site->count, 1.0F) : 0.0F;
}

// The weight is 0 if the fit has no use for them. A triangle counts only once: in the block of its
// first corner.
VB_FUNCTION FitSums make_fit_sums(const World* world, VB_GLOBAL const Patch* patch,
                                  float sample_weight, Vec3 hats, Vec3 pairs) {
  FitSums sums = {patch->triangle, 0.0F, {hats.x, hats.y, hats.z}, {pairs.x, pairs.y, pairs.z}};
  if (patch->share[0] == 0.0F || !(hats.x > 0.0F)) return sums;
  const float area = 0.5F * doubled_area(world, &world->triangles[patch->triangle]);
  if (sample_weight * area > VB_LEAST_WEIGHT) sums.weight = sample_weight * area;
  return sums;
}

VB_END_KERNEL

#endif
