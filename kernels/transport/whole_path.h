// The transport for one path, which waits for each of its rays. A GPU's threads each run this.
// After start_path, call extend_path until it returns false.
#ifndef VBAKE_KERNELS_TRANSPORT_WHOLE_PATH_H
#define VBAKE_KERNELS_TRANSPORT_WHOLE_PATH_H

#include "kernels/transport/transport.h"

VB_BEGIN_KERNEL

VB_FUNCTION void tally_first_direction(const World* world, const LightPath* path,
                                       VB_GLOBAL float* sh_error) {
  float sh[VB_MAX_COEFFICIENTS];
  float errors[VB_MAX_COEFFICIENTS];
  evaluate_path_sh(world, path, sh);
  measure_sh_error(world, path, sh, errors);
  tally_sh_error(world->constants.row.coefficients, path->hats, errors, sh_error);
}

VB_FUNCTION void trace_light_sample(const World* world, LightPath* path, uint column,
                                    LightSample sample, VB_GLOBAL Vec4* sums) {
  Ray ray;
  if (!(max_component(sample.light) > 0.0F) ||
      !make_shadow_ray(world, path, sample.direction, sample.distance, &ray))
    return;
  const Vec3 light = sample.light * transmittance(world, path, ray);
  if (max_component(light) > 0.0F)
    add_sampled_light(world, path, column, light, sample.direction, sums);
}

VB_FUNCTION LightSample sample_emitters(const World* world, VB_GLOBAL const LightGroup* group,
                                        const LightPath* path, Vec3 numbers) {
  const TreeWalk walk = walk_light_tree(world, group, path, numbers.x, VB_NONE);
  if (!(walk.probability > 0.0F)) return no_light();
  const Emitter emitter = world->emitters[walk.first];
  VB_GLOBAL const Triangle* triangle = &world->triangles[emitter.triangle];
  const EmitterShape shape = shape_of_emitter(world, path, triangle);
  const Vec3 at = point_of_emitter(emitter, numbers.y, numbers.z);
  LightSample sample =
      sample_shape(path, &shape, probability_of_walk(&walk) * pieces_of(emitter), at);
  if (sample.light.x > 0.0F) sample.light = sample.light * emission_at(world, triangle, at);
  return sample;
}

VB_FUNCTION void sample_lights(const World* world, LightPath* path, VB_GLOBAL Vec4* sums) {
  if (world->constants.sky_spots > 0) {
    const float pick = path_sobol(world, path, kPickSkySpot).x;
    trace_light_sample(world, path, world->constants.row.sky, sample_sky_spots(world, path, pick),
                       sums);
  }
  for (uint g = 0; g < world->constants.row.groups; ++g) {
    VB_GLOBAL const LightGroup* group = &world->groups[g];
    const uint column = world->constants.row.first_group + g;
    if (group->lamps > 0) {
      const float pick = group->lamps > 1 ? path_sobol(world, path, kPickLamp + 2 * g).x : 0.0F;
      trace_light_sample(world, path, column, sample_lamps(world, group, path, pick), sums);
    }
    if (group->emitters == 0) continue;
    trace_light_sample(
        world, path, column,
        sample_emitters(world, group, path, path_sobol(world, path, kPickEmitter + 2 * g)), sums);
  }
}

// As follow_ray, for a path to which only escape matters.
VB_FUNCTION Arrival follow_last_ray(const World* world, LightPath* path, const Ray* ray) {
  const Vec3 transmitted = ray->end == VB_FAR ? transmittance(world, path, *ray) : grey(0.0F);
  const bool escapes = max_component(transmitted) > 0.0F;
  if (escapes) path->throughput = path->throughput * transmitted;
  const Arrival arrival = {
      {VB_NONE, escapes ? VB_FAR : 0.0F, 0.0F, 0.0F}, true, luminance(transmitted)};
  return arrival;
}

// Adds the light that reaches the path's end to `sums`, the sums for the path's depth, and follows
// its ray. Returns whether the path bounced on. If it ends at a site, `target` gets that site.
VB_FUNCTION bool extend_path(const World* world, LightPath* path, VB_GLOBAL Vec4* sums,
                             uint* target) {
  sample_lights(world, path, sums);
  const Ray ray = make_ray(world, path, path->direction);
  const Arrival arrival = only_escape_matters(world, path)
                              ? follow_last_ray(world, path, &ray)
                              : follow_ray(world, path, ray, may_bounce(world, path));
  float sh[VB_MAX_COEFFICIENTS];
  evaluate_path_sh(world, path, sh);
  if (reaches_sky(&arrival.hit)) {
    float errors[VB_MAX_COEFFICIENTS];
    if (world->constants.row.sky != VB_NONE) measure_sh_error(world, path, sh, errors);
    add_sky_light(world, path, arrival.open, sh, errors, sums);
    return false;
  }
  if (fades_with_distance(path))
    tally_transfer(world, path, sh, vec4(0.0F, 0.0F, 0.0F, arrival.open), sums);
  if (!land_path(world, path, &ray, &arrival, sums, target)) return false;
  choose_bounce_direction(world, path);
  return true;
}

VB_END_KERNEL

#endif
