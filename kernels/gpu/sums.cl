// From the rows of a wave's paths to the sums of their patches, and from those to the sites' rows.
// A thread takes one column, so that its neighbours read the memory beside its own.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/plan.h"
#include "kernels/transport/tally.h"

// Adds `columns` of the paths that reached the depth to three rows of sums, one for each corner.
ENTRY sum_paths(uint count, WAVE_PARAMETERS, IN(uint) first_samples, IN(Vec4) rows, uint row_size,
                uint first_column, uint columns, OUT(Vec4) patch_sums, uint sums_size,
                uint first_sum) {
  FOR_EACH(n, state->live[depth] > 0 ? state->owners * columns : 0) {
    const uint p = state->first_owner + n / columns;
    const uint column = n % columns;
    const uint end_slot = first_slot_of(first_samples, state, p + 1);
    for (uint s = first_slot_of(first_samples, state, p); s < end_slot;) {
      Vec4 sums[3] = {splat(0.0F), splat(0.0F), splat(0.0F)};
      bool has_any = false;
      for (const uint stop = s + VB_SAMPLES_PER_SUM; s < stop && s < end_slot; ++s) {
        DECLARE_SLOT(s);
        if (wave->paths.depth[i] < depth) continue;
        const Vec4 value = rows[(size_t)slot * row_size + first_column + column];
        sums[0] = sums[0] + value * wave->paths.hats.x[i];
        sums[1] = sums[1] + value * wave->paths.hats.y[i];
        sums[2] = sums[2] + value * wave->paths.hats.z[i];
        has_any = true;
      }
      OUT(Vec4) own = patch_sums + (size_t)p * sums_size + first_sum + column;
      for (uint corner = 0; corner < 3 && has_any; ++corner)
        own[corner * columns] = own[corner * columns] + sums[corner];
    }
  }
}

// Ranks the wave's links within their lists, and counts its rays.
ENTRY count_links(uint count, WAVE_PARAMETERS, IN(uint) first_samples, uint has_links,
                  OUT(FoundLink) found, OUT(uint) link_counts, OUT(ChunkTotals) totals) {
  FOR_EACH(n, state->owners) {
    const uint p = state->first_owner + n;
    const uint end_slot = first_slot_of(first_samples, state, p + 1);
    uint rays = 0;
    for (uint s = first_slot_of(first_samples, state, p); s < end_slot; ++s) {
      DECLARE_SLOT(s);
      rays += wave->paths.rays[i];
      if (has_links == 0) continue;
      OUT(FoundLink) own = &found[state->first_item + slot];
      if (own->list != VB_NONE) own->rank = link_counts[own->list]++;
    }
    add_rays(totals, rays);
  }
}

ENTRY total_links(uint count, Chunk chunk, IN(uint) first_links, OUT(ChunkTotals) totals) {
  if (THREAD < count) totals->first_link[THREAD] = first_links[THREAD * chunk.patches];
}

ENTRY place_links(uint count, IN(FoundLink) found, IN(uint) first_links, OUT(Link) links) {
  if (THREAD >= count || found[THREAD].list == VB_NONE) return;
  links[first_links[found[THREAD].list] + found[THREAD].rank] = found[THREAD].link;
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
