// The transport as a wavefront. A stage takes one item of a wave's queues, and traces no ray, so a
// device may run it for many items at once. Stages marked "dense" have no branch that depends on
// the item, unless its path is on a wheel: the CPU runs them in SIMD.
//
// A wave's paths go through: start or bounce; a light sample for each light (light_stages.h); aim;
// their layers; and then escape or land.
#ifndef VBAKE_KERNELS_TRANSPORT_STAGES_H
#define VBAKE_KERNELS_TRANSPORT_STAGES_H

#include "kernels/transport/transport.h"
#include "kernels/transport/wave.h"

VB_BEGIN_KERNEL

// What all samples of a patch have in common, in one round.
typedef struct RunStart {
  Facet facet;
  Vec3 fixed_point;
  uint patch;
  uint seed;
  uint middle;
} RunStart;

// Dense.
VB_FUNCTION void queue_start(VB_GLOBAL Wave* wave, Slot i, const RunStart* run, uint point,
                             uint index) {
  for (uint corner = 0; corner < 3; ++corner) {
    put_vec3(&wave->starts.corners[corner], i, run->facet.corners[corner]);
    put_vec3(&wave->starts.normals[corner], i, run->facet.normals[corner]);
  }
  put_vec3(&wave->starts.face_normal, i, run->facet.face_normal);
  put_vec3(&wave->starts.fixed_point, i, run->fixed_point);
  wave->starts.flags[i] = run->facet.flags;
  wave->starts.point[i] = point;
  wave->starts.middle[i] = run->middle;
  wave->paths.mask[i] = run->facet.mask;
  wave->paths.max_distance[i] = run->facet.max_distance;
  wave->paths.seed[i] = run->seed;
  wave->paths.index[i] = index;
  wave->paths.patch[i] = run->patch;
}

// Dense. Starts a path that has the seed `seed` from a queued point.
VB_FUNCTION void start_stage(const World* world, VB_GLOBAL Wave* wave, Slot i, uint seed) {
  VB_GLOBAL const StartQueue* starts = &wave->starts;
  const Facet facet = {{get_vec3(&starts->corners[0], i), get_vec3(&starts->corners[1], i),
                        get_vec3(&starts->corners[2], i)},
                       {get_vec3(&starts->normals[0], i), get_vec3(&starts->normals[1], i),
                        get_vec3(&starts->normals[2], i)},
                       get_vec3(&starts->face_normal, i),
                       starts->flags[i],
                       wave->paths.mask[i],
                       wave->paths.max_distance[i]};
  const uint run_seed = wave->paths.seed[i];
  const Vec3 at = draw_point(world, get_vec3(&starts->fixed_point, i), run_seed, starts->point[i]);
  LightPath path = start_on_facet(world, &facet, at, seed, wave->paths.index[i]);
  path.half_sign = half_sign_of(run_seed, starts->middle[i], starts->point[i]);
  put_path(&wave->paths, i, &path);
}

// Dense.
VB_FUNCTION void bounce_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  LightPath path = get_path(&wave->paths, i);
  choose_bounce_direction(world, &path);
  put_vec3(&wave->paths.normal, i, path.normal);
  put_vec3(&wave->paths.direction, i, path.direction);
}

VB_FUNCTION VB_GLOBAL float* sh_errors_of(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  return &wave->sh_errors[i * (world->constants.row.coefficients - 1)];
}

// Dense. The one place that evaluates the SH basis for a path's direction.
VB_FUNCTION void sh_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  float sh[VB_MAX_COEFFICIENTS];
  float errors[VB_MAX_COEFFICIENTS];
  evaluate_path_sh(world, &path, sh);
  measure_sh_error(world, &path, sh, errors);
  for (uint k = 0; k < world->constants.row.coefficients; ++k) wave->sh[k][i] = sh[k];
  for (uint k = 1; k < world->constants.row.coefficients; ++k)
    sh_errors_of(world, wave, i)[k - 1] = errors[k - 1];
}

VB_FUNCTION void get_sh(const World* world, VB_GLOBAL const Wave* wave, Slot i, float* sh) {
  for (uint k = 0; k < world->constants.row.coefficients; ++k) sh[k] = wave->sh[k][i];
}

VB_FUNCTION void get_sh_errors(const World* world, VB_GLOBAL Wave* wave, Slot i, float* errors) {
  for (uint k = 1; k < world->constants.row.coefficients; ++k)
    errors[k - 1] = sh_errors_of(world, wave, i)[k - 1];
}

// Adds a new path to its patch's sums for the control variate and for the fit.
VB_FUNCTION void tally_start_stage(const World* world, VB_GLOBAL Wave* wave, Slot i,
                                   VB_GLOBAL float* sh_error, HatSums* hat_sums) {
  const LightPath path = get_path(&wave->paths, i);
  float errors[VB_MAX_COEFFICIENTS];
  get_sh_errors(world, wave, i, errors);
  tally_sh_error(world->constants.row.coefficients, path.hats, errors, sh_error);
  tally_hats(&path, hat_sums);
}

// Dense. Puts the path's ray in its own slot of `solid`.
VB_FUNCTION void aim_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  const Ray ray = make_ray(world, &path, path.direction);
  const float shortest = only_escape_matters(world, &path) ? VB_HORIZON : 0.0F;
  const float length = ray.mask != VB_MASK_NOTHING ? ray.end : 0.0F;
  put_path_ray(&wave->solid, i, i, ray, length > shortest);
  wave->paths.rays[i] = path.rays + (length > shortest ? 1 : 0);
  wave->is_on_layer[i] = 0;
  wave->open[i] = 0.0F;
  put_medium(&wave->media, i, no_medium());
}

// Dense. Puts the path's ray, up to its solid hit, in its own slot of `layers`.
VB_FUNCTION void aim_at_layers_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  Ray ray = get_ray(&wave->solid.rays, i);
  ray.end = wave->solid.rays.distance[i];
  const bool is_blocked = wave->solid.rays.triangle[i] != VB_NONE;
  put_path_ray(&wave->layers, i, i, ray, !is_blocked || !only_escape_matters(world, &path));
  wave->numbers.x[i] = path_random(&path, kPassLayer);
}

// For a ray of `layers` that has hit one. Returns whether it goes on, from the slot `next_slot`.
VB_FUNCTION bool layer_stage(const World* world, VB_GLOBAL Wave* wave, Slot slot, uint layer,
                             Slot next_slot) {
  const Slot i = wave->layers.path[slot];
  LightPath path = get_path(&wave->paths, i);
  Ray ray = get_ray(&wave->layers.rays, slot);
  const Hit hit = get_hit(&wave->layers.rays, slot);
  Arrival arrival = {hit, true, wave->open[i], get_medium(&wave->media, i)};
  float pick = wave->numbers.x[i];
  const bool passes =
      meet_layer(world, &path, &ray, &hit, layer, may_bounce(world, &path), &pick, &arrival);
  put_vec3(&wave->paths.throughput, i, path.throughput);
  wave->open[i] = arrival.open;
  put_medium(&wave->media, i, arrival.medium);
  wave->numbers.x[i] = pick;
  if (passes) {
    put_path_ray(&wave->layers, next_slot, i, ray, true);
  } else {
    put_hit(&wave->solid.rays, i, &hit);
    wave->is_on_layer[i] = 1;
  }
  return passes;
}

// For a ray of `queue`, whose path is on a wheel: puts it in the slot `to` of `wheels`.
VB_FUNCTION void aim_at_wheel_stage(const World* world, VB_GLOBAL Wave* wave,
                                    VB_GLOBAL const PathRays* queue, Slot slot, Slot to) {
  const LightPath path = get_path(&wave->paths, queue->path[slot]);
  Ray ray = get_ray(&queue->rays, slot);
  ray.end = queue->rays.distance[slot];
  ray = ray_at_wheel(world, &path, ray);
  put_path_ray(&wave->wheels, to, slot, ray, can_hit(&ray));
}

// Whether the path's ray, once it is past its layers, is one for escape_stage or for land_stage.
VB_FUNCTION bool has_escaped(VB_GLOBAL const Wave* wave, Slot i) {
  const Hit hit = get_hit(&wave->solid.rays, i);
  return reaches_sky(&hit);
}

// `sums` are those of the path's depth. Returns the path, which has ended.
VB_FUNCTION LightPath escape_stage(const World* world, VB_GLOBAL Wave* wave, Slot i,
                                   VB_GLOBAL Vec4* sums) {
  LightPath path = get_path(&wave->paths, i);
  float sh[VB_MAX_COEFFICIENTS];
  float errors[VB_MAX_COEFFICIENTS];
  get_sh(world, wave, i, sh);
  if (world->constants.row.sky != VB_NONE) get_sh_errors(world, wave, i, errors);
  add_sky_light(world, &path, wave->open[i] + luminance(path.throughput), sh, errors, sums);
  return path;
}

// As land_path, and gives the path in `path`.
VB_FUNCTION bool land_stage(const World* world, VB_GLOBAL const Wave* wave, Slot i,
                            VB_GLOBAL Vec4* sums, LightPath* path, uint* target) {
  *path = get_path(&wave->paths, i);
  const Ray ray = get_ray(&wave->solid.rays, i);
  const Arrival arrival = {get_hit(&wave->solid.rays, i), wave->is_on_layer[i] == 0, wave->open[i],
                           get_medium(&wave->media, i)};
  if (fades_with_distance(path)) {
    float sh[VB_MAX_COEFFICIENTS];
    get_sh(world, wave, i, sh);
    const float open = arrival.open + (arrival.solid ? open_at_end(path, &arrival.hit) : 0.0F);
    tally_transfer(world, path, sh, vec4(0.0F, 0.0F, 0.0F, open), sums);
  }
  return land_path(world, path, &ray, &arrival, sums, target);
}

VB_END_KERNEL

#endif
