// Survey rays: those of setup, and those that try the points of the surface fit. Each path counts
// down what it lacks by what it sees. Setup's lack nothing at first, and take every ray.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/survey.h"

// The owners are a chunk's patches for trials, and otherwise the world's triangles.
ENTRY start_survey(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, IN(uint) first_points,
                   uint are_trials, IN(ChunkPatch) patches) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[0]) {
    DECLARE_SLOT(n);
    const uint owner = owner_of_slot(first_points, state, slot);
    const uint triangle = are_trials != 0 ? patches[owner].patch.triangle : owner;
    const uint seed = are_trials != 0 ? patches[owner].seed : seed_of_triangle(owner);
    const uint point = state->first_item + slot - first_points[owner];
    const LightPath path =
        start_path(&world, &triangles[triangle], draw_point(&world, grey(0.0F), seed, point),
                   survey_seed(seed), point);
    put_path(&wave->paths, i, &path);
    wave->lacking[i] = are_trials != 0 ? draw_lacking(&path, &patches[owner].patch) : 0.0F;
  }
}

// Aims at an eye or, for VB_NONE, along the path. A ray that is not wanted belongs to no path.
ENTRY aim_survey(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, uint eye) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[0]) {
    DECLARE_SLOT(n);
    const LightPath path = get_path(&wave->paths, i);
    const float lacking = wave->lacking[i];
    Ray ray = make_ray(&world, &path, path.direction);
    bool is_wanted = needs_survey_ray(lacking);
    if (eye != VB_NONE) {
      const float angle = wave->light.x[i] = aim_at_eye(&world, &path, &eyes[eye], &ray);
      is_wanted = angle != 0.0F && lacking >= 0.0F;
    }
    put_path_ray(&wave->solid, i, is_wanted ? i : VB_NONE, ray, is_wanted);
    wave->takes_any_hit[i] = eye != VB_NONE || needs_escape(lacking) ? 1 : 0;
    wave->paths.rays[i] = path.rays + (is_wanted && can_hit(&ray) ? 1 : 0);
  }
}

ENTRY end_survey_rays(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, uint eye, float eye_weight) {
  DECLARE_WORLD;
  FOR_EACH(n, state->live[0]) {
    DECLARE_SLOT(n);
    if (wave->solid.path[i] == VB_NONE) continue;
    const LightPath path = get_path(&wave->paths, i);
    const Ray ray = get_ray(&wave->solid.rays, i);
    const Hit hit = get_hit(&wave->solid.rays, i);
    if (eye == VB_NONE) {
      wave->lacking[i] -= seen_along(&world, &path, &ray, &hit);
    } else if (hit.triangle == VB_NONE) {
      wave->lacking[i] -= eye_weight * wave->light.x[i];
    }
  }
}

// A thread for each word of `kept`. A wave of trials begins at a word.
ENTRY keep_points(uint count, WAVE_PARAMETERS, OUT(uint) kept) {
  if (THREAD >= count) return;
  uint bits = 0;
  for (uint bit = 0; bit < VB_MARKS_PER_WORD; ++bit) {
    DECLARE_SLOT(THREAD * VB_MARKS_PER_WORD + bit);
    if (slot >= state->live[0]) break;
    bits |= (wave->lacking[i] < 0.0F ? 1U : 0U) << bit;
  }
  kept[state->first_item / VB_MARKS_PER_WORD + THREAD] = bits;
}

ENTRY tally_survey(uint count, WORLD_PARAMETERS, WAVE_PARAMETERS, IN(uint) first_points, uint eye,
                   OUT(Vec4) tallies) {
  DECLARE_WORLD;
  FOR_EACH(n, state->owners) {
    const uint t = state->first_owner + n;
    const float share = 1.0F / (float)(first_points[t + 1] - first_points[t]);
    Vec3 tally = rgb_of(tallies[t]);
    const uint end_slot = first_slot_of(first_points, state, t + 1);
    for (uint s = first_slot_of(first_points, state, t); s < end_slot; ++s) {
      DECLARE_SLOT(s);
      const float seen = -wave->lacking[i];
      tally = eye != VB_NONE
                  ? tally_angle(tally, seen, share)
                  : tally_sight(&world, t, tally, seen, wave->solid.rays.distance[i], share);
    }
    tallies[t] = with_w(tally, 0.0F);
  }
}
