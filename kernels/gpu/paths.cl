// Runs the stages of the transport over a wave, whose live paths are all at one depth. Stages with
// no ray between them share an entry point. Each path adds to a row of its own in `rows`.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/light_stages.h"
#include "kernels/transport/plan.h"

#define ROW_PARAMETERS uint head_columns, OUT(Vec4) rows
#define HEAD (rows + (size_t)slot * (head_columns + constants.row.columns))
#define LIGHT (HEAD + head_columns)

// The index, among its patch's points, of kept point number `rank` of that patch.
VB_FUNCTION uint find_kept_point(IN(uint) first_points, IN(uint) kept, IN(uint) kept_before, uint p,
                                 uint rank) {
  const uint first_word = first_points[p] / VB_MARKS_PER_WORD;
  const uint words = (first_points[p + 1] - 1) / VB_MARKS_PER_WORD + 1 - first_word;
  rank += count_marks_before(kept, kept_before, first_points[p]);
  const uint word = owner_of(kept_before, first_word, words, rank);
  uint bits = kept[word];
  for (uint skipped = kept_before[word]; skipped < rank; ++skipped) bits &= bits - 1U;
  return word * VB_MARKS_PER_WORD + highest_bit(bits & (0U - bits)) - first_points[p];
}

ENTRY start_paths(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, ROW_PARAMETERS,
                  IN(ChunkPatch) patches, IN(Run) runs, IN(uint) first_samples,
                  IN(uint) first_points, IN(uint) kept, IN(uint) kept_before) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[0]) {
    DECLARE_SLOT(n);
    const uint p = owner_of_slot(first_samples, state, slot);
    IN(Patch) patch = &patches[p].patch;
    const uint seed = patches[p].seed;
    const uint index = runs[p].next + state->first_item + slot - first_samples[p];
    const uint point = patch->tries == 0 ? index
                                         : find_kept_point(first_points, kept, kept_before, p,
                                                           index / VB_SAMPLES_PER_POINT);
    LightPath path =
        start_path(&world, &triangles[patch->triangle],
                   draw_point(&world, fixed_point_of(patch), seed, point), seed, index);
    path.half_sign = half_sign_of(seed, runs[p].middle, point);
    put_path(&wave->paths, i, &path);
    wave->paths.patch[i] = p;
    sh_stage(&world, wave, i);

    for (uint c = 0; c < head_columns + constants.row.columns; ++c) HEAD[c] = splat(0.0F);
    HEAD[VB_HEAD_HATS] = vec4(path.hats.y, path.hats.z, path.hats.x, path.half_sign);
    for (uint k = 0; k + 1 < constants.row.coefficients; ++k)
      ((OUT(float))(HEAD + VB_HEAD_SH_ERRORS))[k] = sh_errors_of(&world, wave, i)[k];
  }
}

ENTRY bounce_paths(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, ROW_PARAMETERS) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    bounce_stage(&world, wave, i);
    sh_stage(&world, wave, i);
    for (uint c = 0; c < constants.row.columns; ++c) LIGHT[c] = splat(0.0F);
  }
}

VB_FUNCTION LightSample sample_emitters(const World* world, OUT(Wave) wave, Slot i, uint g) {
  const LightPath path = get_path(&wave->paths, i);
  draw_numbers_stage(world, wave, i, kPickEmitter + 2 * g);
  const TreeWalk walk =
      walk_light_tree(world, &world->groups[g], &path, wave->numbers.x[i], VB_NONE);
  if (!(walk.probability > 0.0F)) return no_light();
  put_walk(&wave->walks, i, &walk);
  fetch_emitter_stage(world, wave, i);
  sample_shape_stage(wave, i);
  return wave->light.x[i] > 0.0F ? emission_stage(world, wave, i) : no_light();
}

// A path whose sample has no light gets a ray that belongs to no path.
ENTRY aim_at_light(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, uint kind, uint g) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    const LightPath path = get_path(&wave->paths, i);
    LightSample sample;
    if (kind == kSkySpots) {
      sample = sample_sky_spots(&world, &path, path_sobol(&world, &path, kPickSkySpot).x);
    } else if (kind == kLamps) {
      sample =
          sample_lamps(&world, &groups[g], &path, path_sobol(&world, &path, kPickLamp + 2 * g).x);
    } else {
      sample = sample_emitters(&world, wave, i, g);
    }
    wave->takes_any_hit[i] = 1;
    if (aim_at_light_stage(&world, wave, i, sample, i)) continue;
    const Ray none = {grey(0.0F), 0.0F, grey(0.0F), 0.0F, VB_MASK_NOTHING};
    put_path_ray(&wave->solid, i, VB_NONE, none, false);
  }
}

ENTRY receive_light(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, ROW_PARAMETERS, uint column) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    if (wave->solid.path[i] != VB_NONE && wave->solid.rays.triangle[i] == VB_NONE)
      receive_light_stage(&world, wave, i, column, LIGHT);
  }
}

ENTRY aim_paths(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    const LightPath path = get_path(&wave->paths, i);
    aim_stage(&world, wave, i);
    wave->takes_any_hit[i] = only_escape_matters(&world, &path) ? 1 : 0;
  }
}

// Lists the paths that bounce on. The list's order varies, and changes nothing.
ENTRY end_rays(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, ROW_PARAMETERS, Chunk chunk,
               IN(ChunkPatch) patches, OUT(FoundLink) found, uint words, OUT(uint) marks) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[depth]) {
    DECLARE_LIVE_SLOT(n);
    LightPath path;
    uint target = VB_NONE;
    if (has_escaped(wave, i)) {
      path = escape_stage(&world, wave, i, LIGHT);
    } else if (land_stage(&world, wave, i, LIGHT, &path, &target)) {
      put_path(&wave->paths, i, &path);
      live_slots[(depth + 1) % 2 * capacity + ATOMIC_ADD(&state->live[depth + 1], 1U)] = slot;
      continue;
    }
    HEAD[0] = pilot_moments(&path);
    if (constants.bounces == 0) continue;
    const uint p = wave->paths.patch[i];
    const uint sample = state->first_item + slot;
    found[sample].list = target != VB_NONE ? depth * chunk.patches + p : VB_NONE;
    if (target == VB_NONE) continue;
    found[sample].link = make_link(&world, &path, patches[p].index_in_block, target);
    ATOMIC_ADD(&marks[(size_t)depth * words + sample / VB_MARKS_PER_WORD],
               1U << sample % VB_MARKS_PER_WORD);
  }
}
