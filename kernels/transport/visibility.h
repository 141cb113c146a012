// A path's rays, with the ground, its turning wheel and see-through layers taken into account.
#ifndef VBAKE_KERNELS_TRANSPORT_VISIBILITY_H
#define VBAKE_KERNELS_TRANSPORT_VISIBILITY_H

#include "kernels/transport/material.h"
#include "kernels/transport/medium.h"
#include "kernels/transport/path.h"
#include "kernels/transport/traversal.h"

#define VB_MAX_LAYERS 64U  // a ray that hits more layers is blocked

VB_BEGIN_KERNEL

VB_FUNCTION Vec3 barycentrics_of_hit(const Hit* hit) {
  return vec3(1.0F - hit->u - hit->v, hit->u, hit->v);
}

// A ray from the path's origin, mirrored above the path's face if it points below, and ended at the
// ground. A ray that starts below the ground, where all is solid, has no length.
VB_FUNCTION Ray make_ray(const World* world, const LightPath* path, Vec3 direction) {
  const Vec3 d =
      direction - path->face_normal * (2.0F * smaller(dot(direction, path->face_normal), 0.0F));
  const float height = path->origin.y - world->constants.ground_height;
  const float to_ground = d.y < 0.0F ? smaller(height / -d.y, VB_HORIZON) : VB_FAR;
  const float end = height < 0.0F ? 0.0F : to_ground;
  const bool meets_ground = world->constants.has_ground != 0 && path->mask != VB_MASK_NOTHING;
  const Ray ray = {path->origin, 0.0F, d, meets_ground ? end : VB_FAR, path->mask};
  return ray;
}

// Takes the ray to the rest frame of the path's wheel, and masks it to hit that wheel alone.
VB_FUNCTION Ray ray_at_wheel(const World* world, const LightPath* path, Ray ray) {
  VB_GLOBAL const Wheel* wheel = wheel_of_path(world, path);
  const float past_wheel = dot(load_vec3(wheel->hub) - ray.origin, ray.direction) + wheel->radius;
  ray.origin = spin_point(world, path, ray.origin, -1.0F);
  ray.direction = spin_vector(world, path, ray.direction, -1.0F);
  ray.end = smaller(ray.end, past_wheel);
  ray.mask |= VB_MASK_WHEEL_ALONE;
  return ray;
}

VB_FUNCTION bool can_hit(const Ray* ray) {
  return ray->mask != VB_MASK_NOTHING && ray->start < ray->end;
}

VB_FUNCTION bool hits_front(const World* world, const LightPath* path, const Ray* ray,
                            const Hit* hit) {
  return dot(face_normal_of(world, path, &world->triangles[hit->triangle]), ray->direction) < 0.0F;
}

// What is left of `light` at a hit, which may take the ray into or out of a volume.
VB_FUNCTION Vec3 absorb_up_to_hit(const World* world, const LightPath* path, Medium* medium,
                                  Vec3 light, const Ray* ray, const Hit* hit) {
  const uint surface = world->triangles[hit->triangle].surface;
  if ((world->surfaces[surface].flags & kAbsorbs) == 0)
    return absorb_up_to(world, medium, light, hit->distance);
  return cross_boundary(world, medium, light, hit->distance, surface,
                        hits_front(world, path, ray, hit));
}

// Asked twice about one hit, it picks the same lobe.
VB_FUNCTION Lobe lobe_at_hit(const World* world, const LightPath* path, const Hit* hit,
                             Vec3 albedo) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[hit->triangle];
  const Lobe reflected = {albedo, false};
  if ((world->surfaces[triangle->surface].flags & kTranslucent) == 0) return reflected;
  return pick_lobe(world, triangle, barycentrics_of_hit(hit), albedo,
                   path_sobol(world, path, VB_PICK_DIFFUSE_SIDE).x);
}

// Puts the path's origin at the hit: on the side that its ray came from, or else `beyond`.
VB_FUNCTION void move_to_hit(const World* world, LightPath* path, const Ray* ray, const Hit* hit,
                             bool beyond) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[hit->triangle];
  const Vec3 face = face_normal_of(world, path, triangle);
  path->face_normal = face * ((dot(face, ray->direction) < 0.0F) != beyond ? 1.0F : -1.0F);
  move_to_triangle(world, path, triangle, barycentrics_of_hit(hit));
}

// Moves the ray's start past a layer. Layers that coincide count once.
VB_FUNCTION void step_past(const World* world, Ray* ray, const Hit* hit) {
  const Vec3 point = ray->origin + ray->direction * hit->distance;
  ray->start = hit->distance * (1.0F + VB_ROUNDING) +
               2.0F * ray_offset_of(world, &world->triangles[hit->triangle], point);
}

// Takes a shadow ray through its layer number `layer`, and returns the light that is left.
VB_FUNCTION Vec3 filter_by_layer(const World* world, const LightPath* path, Medium* medium,
                                 Vec3 light, Ray* ray, const Hit* hit, uint layer) {
  light = absorb_up_to_hit(world, path, medium, light, ray, hit);
  step_past(world, ray, hit);
  if (layer >= VB_MAX_LAYERS) return grey(0.0F);
  return light *
         scatter_at(world, &world->triangles[hit->triangle], barycentrics_of_hit(hit)).transmitted;
}

// Makes the shadow ray to a point at `distance`, which is VB_FAR for the sky. Returns false if the
// ground is in the way.
VB_FUNCTION bool make_shadow_ray(const World* world, const LightPath* path, Vec3 direction,
                                 float distance, Ray* ray) {
  *ray = make_ray(world, path, direction);
  const bool is_above_ground = ray->end >= distance;
  ray->end = distance;
  return is_above_ground;
}

// The fraction of the light blocked at `distance` that still counts as open: a smoothstep that
// reaches 1 at the path's max_distance.
VB_FUNCTION float occlusion_fade(const LightPath* path, float distance) {
  const float x = smaller(distance / path->max_distance, 1.0F);
  return path->max_distance == VB_FAR ? 0.0F : x * x * (3.0F - 2.0F * x);
}

typedef struct Arrival {
  Hit hit;     // a miss means the ground if the ray has an end, and otherwise the sky
  bool solid;  // false for a layer, whose albedo is in the throughput already
  float open;  // the visibility V, which only a path's first ray needs
  Medium medium;
} Arrival;

// At a layer, the path passes or stops at random, by `pick`; if it may not bounce, it passes if any
// light does. Updates its throughput, and returns whether it passed.
VB_FUNCTION bool meet_layer(const World* world, LightPath* path, Ray* ray, const Hit* hit,
                            uint layer, bool may_bounce, float* pick, Arrival* arrival) {
  const Scatter scatter =
      scatter_at(world, &world->triangles[hit->triangle], barycentrics_of_hit(hit));
  const float pass_weight = layer < VB_MAX_LAYERS ? max_component(scatter.transmitted) : 0.0F;
  const Vec3 scattered = lobe_at_hit(world, path, hit, scatter.albedo).weight * scatter.diffuse;
  const float stop_weight = may_bounce ? max_component(scattered) : 0.0F;
  const float pass_probability =
      pass_weight > 0.0F ? pass_weight / (pass_weight + stop_weight) : 0.0F;
  const float before = luminance(path->throughput);
  path->throughput = absorb_up_to_hit(world, path, &arrival->medium, path->throughput, ray, hit);
  if (pass_probability < 1.0F && *pick >= pass_probability) {
    path->throughput = path->throughput * scattered * (1.0F / (1.0F - pass_probability));
    arrival->open += before * occlusion_fade(path, hit->distance);
    arrival->hit = *hit;
    arrival->solid = false;
    return false;
  }
  *pick /= pass_probability;
  path->throughput = path->throughput * scatter.transmitted * (1.0F / pass_probability);
  arrival->open += (before - luminance(path->throughput)) * occlusion_fade(path, hit->distance);
  step_past(world, ray, hit);
  return true;
}

VB_FUNCTION bool reaches_sky(const Hit* hit) { return hit->distance == VB_FAR; }

// What a path that has passed every layer adds to its Arrival's `open`.
VB_FUNCTION float open_at_end(const LightPath* path, const Hit* hit) {
  return luminance(path->throughput) *
         (reaches_sky(hit) ? 1.0F : occlusion_fade(path, hit->distance));
}

VB_END_KERNEL

#endif
