// From the rows of a wave's paths to the sums of their patches, and from those to the sites' rows.
// A thread takes one column, so that its neighbours read the memory beside its own.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/plan.h"
#include "kernels/transport/tally.h"

// Some `columns` of the paths' rows, and room for the sums of the wave's full units. A unit is
// VB_SAMPLES_PER_SUM samples of one patch. It has the place of the stretch of so many slots that it
// begins in, since no other can begin there.
#define SUM_PARAMETERS                                                                   \
  uint row_size, uint first_column, uint columns, IN(Vec4) rows, IN(uint) first_samples, \
      OUT(Vec4) unit_sums

// Sums one column of the paths that reached the depth, for each corner. Returns whether any did.
VB_FUNCTION bool sum_slots(IN(Wave) queues, uint depth, uint first_slot, uint end_slot,
                           IN(Vec4) column, uint row_size, Vec4* sums) {
  bool has_any = false;
  sums[0] = sums[1] = sums[2] = splat(0.0F);
  for (uint slot = first_slot; slot < end_slot; ++slot) {
    IN(PathQueue) paths = &queues[slot / VB_QUEUE_SIZE].paths;
    const Slot i = slot % VB_QUEUE_SIZE;
    const bool has_reached = paths->depth[i] >= depth;
    const Vec4 value = has_reached ? column[(size_t)slot * row_size] : splat(0.0F);
    sums[0] = sums[0] + value * paths->hats.x[i];
    sums[1] = sums[1] + value * paths->hats.y[i];
    sums[2] = sums[2] + value * paths->hats.z[i];
    has_any = has_any || has_reached;
  }
  return has_any;
}

// The units are summed side by side, so that a huge triangle does not leave the work to one thread.
ENTRY sum_units(uint count, WAVE_PARAMETERS, SUM_PARAMETERS) {
  FOR_EACH(n, state->live[depth] > 0 ? state->live[0] / VB_SAMPLES_PER_SUM * columns : 0) {
    const uint stretch = n / columns;
    const uint inside = (stretch + 1) * VB_SAMPLES_PER_SUM - 1;
    const uint p = owner_of_slot(first_samples, state, inside);
    const uint first =
        inside - (inside - first_slot_of(first_samples, state, p)) % VB_SAMPLES_PER_SUM;
    if (first + VB_SAMPLES_PER_SUM > first_slot_of(first_samples, state, p + 1)) continue;
    Vec4 sums[3];
    sum_slots(queues, depth, first, first + VB_SAMPLES_PER_SUM, rows + first_column + n % columns,
              row_size, sums);
    for (uint corner = 0; corner < 3; ++corner) unit_sums[(size_t)n * 3 + corner] = sums[corner];
  }
}

// Adds each patch's units, and then the rest of its samples, to its three rows of sums.
ENTRY sum_paths(uint count, WAVE_PARAMETERS, SUM_PARAMETERS, OUT(Vec4) patch_sums, uint sums_size,
                uint first_sum) {
  FOR_EACH(n, state->live[depth] > 0 ? state->owners * columns : 0) {
    const uint p = state->first_owner + n / columns;
    const uint column = n % columns;
    const uint first = first_slot_of(first_samples, state, p);
    const uint end_slot = first_slot_of(first_samples, state, p + 1);
    const uint units = (end_slot - first) / VB_SAMPLES_PER_SUM;
    Vec4 rest[3];
    const bool has_rest = sum_slots(queues, depth, first + units * VB_SAMPLES_PER_SUM, end_slot,
                                    rows + first_column + column, row_size, rest);
    if (units == 0 && !has_rest) continue;
    OUT(Vec4) own = patch_sums + (size_t)p * sums_size + first_sum + column;
    Vec4 sums[3] = {own[0], own[columns], own[2 * columns]};
    IN(Vec4) unit = unit_sums + ((size_t)(first / VB_SAMPLES_PER_SUM) * columns + column) * 3;
    for (uint k = 0; k < units; ++k, unit += 3 * columns) {
      for (uint corner = 0; corner < 3; ++corner) sums[corner] = sums[corner] + unit[corner];
    }
    for (uint corner = 0; corner < 3; ++corner) own[corner * columns] = sums[corner] + rest[corner];
  }
}

ENTRY count_rays(uint count, WAVE_PARAMETERS, OUT(ChunkTotals) totals) {
  uint rays = 0;
  FOR_EACH(n, state->live[0]) {
    DECLARE_SLOT(n);
    rays += wave->paths.rays[i];
  }
  if (rays > 0 && ATOMIC_ADD(&totals->rays[0], rays) + rays < rays)
    ATOMIC_ADD(&totals->rays[1], 1U);
}

// A thread for each site, depth and column. `tables` has `table_rows` rows for each depth.
ENTRY sum_sites(uint count, Constants constants, Chunk chunk, IN(uint) first_terms,
                IN(SiteTerm) terms, IN(Vec4) patch_sums, OUT(Vec4) tables, uint table_rows,
                uint first_row) {
  if (THREAD >= count) return;
  const uint columns = constants.row.columns;
  const uint column = THREAD % columns;
  const uint depth = THREAD / columns % (constants.bounces + 1);
  const uint site = THREAD / columns / (constants.bounces + 1);
  IN(Vec4) own = patch_sums + 3 * (chunk.head_columns + depth * columns) + column;
  Vec4 sum = splat(0.0F);
  for (uint t = first_terms[site]; t < first_terms[site + 1]; ++t) {
    const SiteTerm term = terms[t];
    sum = sum + own[(size_t)(term.corner / 3) * chunk.sums_size + term.corner % 3 * columns] *
                    term.weight;
  }
  tables[((size_t)depth * table_rows + first_row + site) * columns + column] = sum;
}

// Applies the control variate to each site's direct light, and balances it.
ENTRY finish_direct_light(uint count, WORLD_PARAMETERS, Chunk chunk, IN(ChunkPatch) patches,
                          IN(uint) first_terms, IN(SiteTerm) terms, IN(float) imbalances,
                          IN(Vec4) patch_sums, OUT(Vec4) tables, uint first_row) {
  if (THREAD >= count) return;
  DECLARE_WORLD;
  float sh_error[VB_MAX_COEFFICIENTS];
  bool spins = false;
  for (uint k = 0; k < constants.row.coefficients; ++k) sh_error[k] = 0.0F;
  for (uint t = first_terms[THREAD]; t < first_terms[THREAD + 1]; ++t) {
    const SiteTerm term = terms[t];
    IN(float)
    own = (IN(float))(head_of_corner(&chunk, patch_sums, term.corner) + VB_HEAD_SH_ERRORS);
    for (uint k = 1; k < constants.row.coefficients; ++k) sh_error[k] += term.weight * own[k - 1];
    spins = spins || surface_of_patch(&world, &patches[term.corner / 3].patch)->wheel != 0;
  }
  OUT(Vec4) row = tables + (size_t)(first_row + THREAD) * constants.row.columns;
  apply_control_variate(&world, sh_error, spins, row);
  balance_row(&constants.row, imbalances[THREAD], row);
}
