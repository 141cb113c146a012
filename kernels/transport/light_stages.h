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

// A step by importance is this stage, then pick_lane, then the next stage. Each has a short chain
// of results that wait for each other. The device keeps the weights and the pick between them.
VB_FUNCTION void weigh_children_stage(const World* world, VB_GLOBAL const Wave* wave, Slot i,
                                      float* weights, float* pick) {
  const LightPath path = get_path(&wave->paths, i);
  weigh_children(&world->emitter_nodes[wave->walks.node[i]], &path, weights);
  *pick = wave->walks.pick[i];
}

// Returns whether another such step is due.
VB_FUNCTION bool move_by_importance_stage(const World* world, VB_GLOBAL Wave* wave, Slot i,
                                          const float* weights, uint lane, float pick) {
  TreeWalk walk = get_walk(&wave->walks, i);
  walk.pick = pick;
  move_by_importance(world, weights, lane, &walk);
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

// For a path whose walk has found an emitter. Turns `numbers` into the point's barycentrics, and
// scales the walk's probability as if the whole triangle were sampled as densely as its piece.
VB_FUNCTION void fetch_emitter_stage(const World* world, VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  const Emitter emitter = world->emitters[wave->walks.first[i]];
  const EmitterShape shape = shape_of_emitter(world, &path, &world->triangles[emitter.triangle]);
  put_shape(&wave->shapes, i, &shape);
  put_vec3(&wave->numbers, i, point_of_emitter(emitter, wave->numbers.y[i], wave->numbers.z[i]));
  wave->walks.probability[i] *= pieces_of(emitter);
}

// Dense. Leaves the sample's weight in each colour of `light`.
VB_FUNCTION void sample_shape_stage(VB_GLOBAL Wave* wave, Slot i) {
  const LightPath path = get_path(&wave->paths, i);
  const TreeWalk walk = get_walk(&wave->walks, i);
  const EmitterShape shape = get_shape(&wave->shapes, i);
  const LightSample sample =
      sample_shape(&path, &shape, probability_of_walk(&walk), get_vec3(&wave->numbers, i));
  put_vec3(&wave->light, i, sample.light);
  put_vec3(&wave->light_direction, i, sample.direction);
  wave->light_distance[i] = sample.distance;
}

// For a path whose sample of a shape has any weight.
VB_FUNCTION LightSample emission_stage(const World* world, VB_GLOBAL const Wave* wave, Slot i) {
  const Vec3 emission =
      emission_at(world, &world->triangles[world->emitters[wave->walks.first[i]].triangle],
                  get_vec3(&wave->numbers, i));
  const LightSample sample = {emission * get_vec3(&wave->light, i),
                              get_vec3(&wave->light_direction, i), wave->light_distance[i]};
  return sample;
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
  wave->light_distance[i] = sample.distance;
  put_medium(&wave->media, i, no_medium());
  wave->paths.rays[i] = path.rays + (can_hit(&ray) ? 1 : 0);
  return true;
}

// For a shadow ray of `layers` that has hit one. Returns whether it goes on, from `next_slot`.
VB_FUNCTION bool filter_light_stage(const World* world, VB_GLOBAL Wave* wave, Slot slot, uint layer,
                                    Slot next_slot) {
  const Slot i = wave->layers.path[slot];
  Ray ray = get_ray(&wave->layers.rays, slot);
  const Hit hit = get_hit(&wave->layers.rays, slot);
  const LightPath path = get_path(&wave->paths, i);
  Medium medium = get_medium(&wave->media, i);
  const Vec3 light =
      filter_by_layer(world, &path, &medium, get_vec3(&wave->light, i), &ray, &hit, layer);
  put_medium(&wave->media, i, medium);
  put_vec3(&wave->light, i, light);
  put_path_ray(&wave->layers, next_slot, i, ray, true);
  return max_component(light) > 0.0F;
}

// For a path whose shadow ray has hit nothing solid. `sums` are those of its depth.
VB_FUNCTION void receive_light_stage(const World* world, VB_GLOBAL Wave* wave, Slot i, uint column,
                                     VB_GLOBAL Vec4* sums) {
  LightPath path = get_path(&wave->paths, i);
  Medium medium = get_medium(&wave->media, i);
  const Vec3 light =
      absorb_up_to(world, &medium, get_vec3(&wave->light, i), wave->light_distance[i]);
  add_sampled_light(world, &path, column, light, get_vec3(&wave->light_direction, i), sums);
  wave->paths.signal[i] = path.signal;
}

VB_END_KERNEL

#endif
