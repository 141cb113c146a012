// One of a path's rays at a time, for setup's probes and for pictures. A bake traces whole waves.
#pragma once

#include "kernels/bvh/scene_bvh.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {

inline Hit find_hit(const World* world, const LightPath* path, uint casting, Ray ray) {
  Hit hit = {VB_NONE, ray.end, 0.0F, 0.0F};
  if (is_spinning(world, path)) {
    const Ray wheel_ray = ray_at_wheel(world, path, ray);
    if (can_hit(&wheel_ray)) hit = closest_hit(world->bvhs, casting, &wheel_ray);
    if (hit.triangle == VB_NONE) hit.distance = ray.end;
    ray.end = hit.distance;
  }
  if (!can_hit(&ray)) return hit;
  const Hit other = closest_hit(world->bvhs, casting, &ray);
  return other.triangle != VB_NONE ? other : hit;
}

// The fraction of light that passes along the whole ray.
inline Vec3 transmittance(const World* world, LightPath* path, Ray ray) {
  Vec3 transmitted = grey(1.0F);
  if (!can_hit(&ray)) return transmitted;
  ++path->rays;
  if (is_spinning(world, path)) {
    const Ray wheel_ray = ray_at_wheel(world, path, ray);
    if (can_hit(&wheel_ray) && any_hit(world->bvhs, kCastsSolid, &wheel_ray)) return grey(0.0F);
  }
  if (any_hit(world->bvhs, kCastsSolid, &ray)) return grey(0.0F);
  if (world->constants.has_layers == 0) return transmitted;
  Medium medium = no_medium();
  for (uint layer = 0; max_component(transmitted) > 0.0F; ++layer) {
    const Hit hit = find_hit(world, path, kCastsLayer, ray);
    if (hit.triangle == VB_NONE) break;
    transmitted = filter_by_layer(world, path, &medium, transmitted, &ray, &hit, layer);
  }
  return absorb_up_to(world, &medium, transmitted, ray.end);
}

// Finds where the ray stops, and updates the path's throughput. Calls reach_layer(hit) for each
// layer, before that has any effect.
template <class ReachLayer>
Arrival follow_ray(const World* world, LightPath* path, Ray ray, bool may_bounce,
                   const ReachLayer& reach_layer) {
  if (can_hit(&ray)) ++path->rays;
  Arrival arrival = {find_hit(world, path, kCastsSolid, ray), true, 0.0F, no_medium()};
  ray.end = arrival.hit.distance;
  float pick = world->constants.has_layers != 0 ? path_random(path, kPassLayer) : 0.0F;
  for (uint layer = 0; world->constants.has_layers != 0; ++layer) {
    const Hit hit = find_hit(world, path, kCastsLayer, ray);
    if (hit.triangle == VB_NONE) break;
    reach_layer(hit);
    if (!meet_layer(world, path, &ray, &hit, layer, may_bounce, &pick, &arrival)) return arrival;
  }
  arrival.open += open_at_end(path, &arrival.hit);
  return arrival;
}

inline Arrival follow_ray(const World* world, LightPath* path, Ray ray, bool may_bounce) {
  return follow_ray(world, path, ray, may_bounce, [](const Hit&) {});
}

// As aim_at_eye, but 0 if the path's origin is hidden.
inline float solid_angle_from_eye(const World* world, LightPath* path, const Eye* eye) {
  Ray ray;
  const float angle = aim_at_eye(world, path, eye, &ray);
  if (angle == 0.0F) return 0.0F;
  ++path->rays;
  return find_hit(world, path, kCastsSolid, ray).triangle == VB_NONE ? angle : 0.0F;
}

}  // namespace vbake::kernel
