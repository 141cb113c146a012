// The stages of next-event estimation, for one light at a time. Each light group has samples of its
// own, so that a dim group is smooth when it is switched on alone. See stages.h.
#ifndef VBAKE_KERNELS_TRANSPORT_LIGHT_STAGES_H
#define VBAKE_KERNELS_TRANSPORT_LIGHT_STAGES_H

#include "kernels/transport/stages.h"

VB_BEGIN_KERNEL

// Dense.
VB_FUNCTION void draw_numbers_stage(const World* world, VB_GLOBAL Wave* wave, Slot i,
                                    uint decision) {
  const LightPath path = get_path(&wave->paths, i);
  put_vec3(&wave->numbers, i, path_sobol(world, &path, decision));
}

// Dense.
VB_FUNCTION void begin_walk_stage(VB_GLOBAL Wave* wave, Slot i, VB_GLOBAL const LightGroup* group) {
  const TreeWalk walk = begin_walk(group, wave->numbers.x[i]);
  put_walk(&wave->walks, i, &walk);
}

// Returns whether another such step is due.
VB_FUNCTION bool step_by_importance_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  TreeWalk walk = get_walk(&wave->walks, i);
  step_by_importance(world, &path, VB_NONE, &walk);
  put_walk(&wave->walks, i, &walk);
  return walk.is_near != 0;
}

// Dense.
VB_FUNCTION void begin_steps_by_power_stage(VB_GLOBAL Wave* wave, Slot i) {
  TreeWalk walk = get_walk(&wave->walks, i);
  begin_steps_by_power(&walk);
  put_walk(&wave->walks, i, &walk);
}

// Returns whether another such step is due.
VB_FUNCTION bool step_by_power_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  TreeWalk walk = get_walk(&wave->walks, i);
  step_by_power(world, VB_NONE, &walk);
  put_walk(&wave->walks, i, &walk);
  return walk.node != VB_NONE;
}

// Puts the shadow ray of a path's light sample in a slot of `solid`. Returns false if the sample
// has no light, and then the slot is free again.
VB_FUNCTION bool aim_at_light_stage(const World* world, VB_GLOBAL Wave* wave, Slot i,
                                    LightSample sample, Slot slot) {
  const LightPath path = get_path(&wave->paths, i);
  Ray ray;
  if (!(max_component(sample.light) > 0.0F) ||
      !make_shadow_ray(world, &path, sample.direction, sample.distance, &ray))
    return false;
  put_path_ray(&wave->solid, slot, i, ray, can_hit(&ray));
  put_vec3(&wave->light, i, sample.light);
  put_vec3(&wave->light_direction, i, sample.direction);
  wave->paths.rays[i] = path.rays + (can_hit(&ray) ? 1 : 0);
  return true;
}

// For a shadow ray of `layers` that has hit one. Returns whether it goes on, from `next_slot`.
VB_FUNCTION bool filter_light_stage(const World* world, VB_GLOBAL Wave* wave, Slot slot, uint layer,
                                    Slot next_slot) {
  const Slot i = wave->layers.path[slot];
  Ray ray = get_ray(&wave->layers.rays, slot);
  const Hit hit = get_hit(&wave->layers.rays, slot);
  const Vec3 light = filter_by_layer(world, get_vec3(&wave->light, i), &ray, &hit, layer);
  put_vec3(&wave->light, i, light);
  put_path_ray(&wave->layers, next_slot, i, ray, true);
  return max_component(light) > 0.0F;
}

// For a path whose shadow ray has hit nothing solid. `sums` are those of its patch and depth.
VB_FUNCTION void receive_light_stage(const World* world, VB_GLOBAL Wave* wave, Slot i, uint column,
                                     VB_GLOBAL Vec4* sums) {
  LightPath path = get_path(&wave->paths, i);
  add_sampled_light(world, &path, column, get_vec3(&wave->light, i),
                    get_vec3(&wave->light_direction, i), sums);
  wave->paths.signal[i] = path.signal;
}

VB_END_KERNEL

#endif
