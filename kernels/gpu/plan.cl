// Runs transport/plan.h over a chunk. A round's planning leaves each patch's count of samples in
// `counts`, and of points to try in `points`.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/plan.h"

ENTRY plan_patches(uint count, WORLD_PARAMETERS, Chunk chunk, IN(ChunkPatch) patches, uint is_first,
                   OUT(PatchPlan) plans, OUT(Run) runs, OUT(uint) counts, OUT(uint) points) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  const uint p = THREAD;
  if (is_first != 0) plans[p] = first_plan(chunk.has_pilot != 0);
  const Run run = chunk.seen != 0
                      ? plan_seen_run(&world, &patches[p].patch, chunk.samples, &plans[p])
                      : plan_area_run(&world, &patches[p].patch, chunk.samples, &plans[p]);
  runs[p] = run;
  counts[p] = run.end - run.next;
  points[p] = run.points;
}

// A thread for each site. `half_round` counts from 0.
ENTRY plan_points(uint count, WORLD_PARAMETERS, Chunk chunk, IN(ChunkPatch) patches,
                  uint half_round, OUT(PatchPlan) plans, OUT(Run) runs, OUT(uint) counts,
                  OUT(PointPlan) points) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  IN(uint) terms = first_terms_of(&chunk, patches) + THREAD;
  IN(uint) corners = corners_of_terms(&chunk, patches);
  OUT(PointPlan) point = &points[THREAD];
  const bool is_second_half = half_round % 2 != 0;
  if (half_round == 0) point->taken = 0;
  if (!is_second_half) point->middle = point->taken;
  for (uint t = terms[0]; t < terms[1] && !is_second_half; ++t) {
    const uint p = corners[t] / 3;
    if (half_round == 0) plans[p] = first_plan(chunk.has_pilot != 0);
    split_point_run(&world, &patches[p].patch, chunk.samples, patches[p].index_in_block, &plans[p],
                    point);
  }
  for (uint t = terms[0]; t < terms[1]; ++t) {
    const uint p = corners[t] / 3;
    runs[p] =
        plan_point_run(&world, &patches[p].patch, chunk.samples, is_second_half, &plans[p], point);
    counts[p] = runs[p].end - runs[p].next;
  }
}

ENTRY count_kept_samples(uint count, IN(uint) first_points, IN(uint) kept, IN(uint) kept_before,
                         OUT(uint) counts) {
  if (THREAD >= count) return;
  counts[THREAD] +=
      VB_SAMPLES_PER_POINT * (count_marks_before(kept, kept_before, first_points[THREAD + 1]) -
                              count_marks_before(kept, kept_before, first_points[THREAD]));
}

VB_FUNCTION float weigh_corner(IN(ChunkPatch) patches, IN(PatchPlan) plans, uint corner) {
  return patches[corner / 3].patch.share[corner % 3] * plans[corner / 3].sample_weight;
}

VB_FUNCTION Vec4 moments_of_site(const Chunk* chunk, IN(ChunkPatch) patches, IN(PatchPlan) plans,
                                 IN(Vec4) patch_sums, uint site) {
  IN(uint) terms = first_terms_of(chunk, patches) + site;
  Vec4 sum = splat(0.0F);
  for (uint t = terms[0]; t < terms[1]; ++t) {
    const uint corner = corners_of_terms(chunk, patches)[t];
    sum = sum + *head_of_corner(chunk, patch_sums, corner) * weigh_corner(patches, plans, corner);
  }
  return sum;
}

ENTRY sum_pilots(uint count, Chunk chunk, IN(ChunkPatch) patches, IN(PatchPlan) plans,
                 IN(Vec4) patch_sums, OUT(Vec4) site_moments) {
  if (THREAD < count)
    site_moments[THREAD] = moments_of_site(&chunk, patches, plans, patch_sums, THREAD);
}

ENTRY measure_patch_needs(uint count, Chunk chunk, IN(ChunkPatch) patches, OUT(PatchPlan) plans,
                          IN(Vec4) patch_sums, IN(Vec4) site_moments) {
  if (THREAD >= count) return;
  measure_needs(&patches[THREAD].patch, head_of_corner(&chunk, patch_sums, 3 * THREAD),
                chunk.head_columns, site_moments, &plans[THREAD]);
}

// Once all rounds are done: gives each site its terms, which the bounces need too, and its samples.
ENTRY weigh_sites(uint count, Chunk chunk, IN(ChunkPatch) patches, IN(PatchPlan) plans,
                  IN(Vec4) patch_sums, OUT(uint) first_terms, OUT(SiteTerm) terms,
                  OUT(float) imbalances, OUT(ChunkTotals) totals) {
  if (THREAD >= count) return;
  const uint site = THREAD;
  IN(uint) own = first_terms_of(&chunk, patches) + site;
  const float total = moments_of_site(&chunk, patches, plans, patch_sums, site).x;
  SiteSamples samples = {0.0F, 0.0F};
  for (uint t = own[0]; t < own[1]; ++t) {
    const uint corner = corners_of_terms(&chunk, patches)[t];
    IN(Vec4) head = head_of_corner(&chunk, patch_sums, corner);
    const SiteTerm term = {corner, normalise_weight(weigh_corner(patches, plans, corner), total)};
    terms[t] = term;
    add_site_samples(&patches[corner / 3].patch, term.weight, head[0].x, head[VB_HEAD_HATS].w,
                     &samples);
  }
  count_site_samples(&samples);
  if (site == 0) first_terms[0] = 0;
  first_terms[site + 1] = own[1];
  imbalances[site] = samples.imbalance;
  ((OUT(SiteSamples))(totals + 1))[site] = samples;
}

ENTRY list_fit_sums(uint count, WORLD_PARAMETERS, Chunk chunk, IN(ChunkPatch) patches,
                    IN(PatchPlan) plans, IN(Vec4) patch_sums, OUT(ChunkTotals) totals) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  IN(Vec4) a = head_of_corner(&chunk, patch_sums, 3 * THREAD);
  IN(Vec4) b = a + chunk.head_columns;
  IN(Vec4) c = b + chunk.head_columns;
  ((OUT(FitSums))((OUT(SiteSamples))(totals + 1) + chunk.sites))[THREAD] = make_fit_sums(
      &world, &patches[THREAD].patch, plans[THREAD].sample_weight, vec3(a->x, b->x, c->x),
      vec3(a[VB_HEAD_HATS].x, b[VB_HEAD_HATS].y, c[VB_HEAD_HATS].z));
}
