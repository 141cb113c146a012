// The light transport, for every device. After start_path, call extend_path until it returns false.
#ifndef VBAKE_KERNELS_TRANSPORT_TRANSPORT_H
#define VBAKE_KERNELS_TRANSPORT_TRANSPORT_H

#include "kernels/transport/budget.h"
#include "kernels/transport/lights.h"
#include "kernels/transport/tally.h"

// Russian roulette ends a path with less throughput, or raises its throughput to this.
#define VB_ROULETTE_THROUGHPUT 0.3F
#define VB_LINK_DIRECTIONS 64U  // cells on each side of a link's octahedral map

VB_BEGIN_KERNEL

VB_FUNCTION void add_light_sample(const World* world, LightPath* path, uint column,
                                  LightSample sample, VB_GLOBAL Vec4* sums) {
  if (!(max_component(sample.light) > 0.0F)) return;
  const Vec3 light =
      sample.light * shadow_transmittance(world, path, sample.direction, sample.distance);
  if (max_component(light) == 0.0F) return;
  tally_light(world, path, column, light, sample.direction, sums);
  path->signal += light_signal(world, path, light);
}

// Next-event estimation. Each light group has samples of its own, so that a dim group is smooth
// when it is switched on alone.
VB_FUNCTION void sample_lights(const World* world, LightPath* path, VB_GLOBAL Vec4* sums) {
  if (world->constants.sky_spots > 0) {
    const float pick = path_sobol(world, path, kPickSkySpot).x;
    add_light_sample(world, path, world->constants.row.sky, sample_sky_spots(world, path, pick),
                     sums);
  }
  for (uint g = 0; g < world->constants.row.groups; ++g) {
    VB_GLOBAL const LightGroup* group = &world->groups[g];
    const uint column = world->constants.row.first_group + g;
    if (group->lamps > 0) {
      const float pick = group->lamps > 1 ? path_sobol(world, path, kPickLamp + 2 * g).x : 0.0F;
      add_light_sample(world, path, column, sample_lamps(world, group, path, pick), sums);
    }
    if (group->emitters == 0) continue;
    const Vec3 numbers = path_sobol(world, path, kPickEmitter + 2 * g);
    add_light_sample(world, path, column,
                     sample_emitters(world, group, path, numbers.x, numbers.y, numbers.z), sums);
  }
}

VB_FUNCTION void add_sky_light(const World* world, LightPath* path, float open,
                               VB_GLOBAL Vec4* sums) {
  tally_transfer(world, path, with_w(path->throughput, path->depth == 0 ? open : 0.0F), sums);
  path->signal += escape_signal(path);
  if (world->constants.row.sky != VB_NONE) {
    const Vec4 sky = world->sky_map[cell_of_direction(path->direction, VB_SKY_SIDE)];
    path->signal += light_signal(world, path, rgb_of(sky)) - 0.5F * escape_signal(path);
    tally_light(world, path, world->constants.row.sky, rgb_of(sky), path->direction, sums);
    if (path->depth == 0 && !is_spinning(path)) discount_smooth_sky(world, path, sums);
  } else if (world->constants.row.directional != VB_NONE) {
    const Vec3 sky = sky_color_of(&world->constants);
    tally_light(world, path, VB_NONE, sky, path->direction, sums);
  }
}

VB_FUNCTION void add_hit_emission(const World* world, LightPath* path, const Ray* ray,
                                  const Hit* hit, VB_GLOBAL Vec4* sums) {
  VB_GLOBAL const Surface* surface = &world->surfaces[world->triangles[hit->triangle].surface];
  if (max_component(load_vec3(surface->emission)) == 0.0F) return;
  const Vec3 light = mis_weighted_emission(world, path, ray, hit);
  tally_light(world, path, world->constants.row.first_group + surface->group, light,
              path->direction, sums);
  path->signal += light_signal(world, path, light);
}

// Picks a corner of the hit triangle by its barycentric weight, so links interpolate on average.
VB_FUNCTION VB_GLOBAL const Vertex* pick_corner(const World* world, const LightPath* path,
                                                const Hit* hit) {
  const float pick = path_random(path, kLinkCorner);
  const uint corner = (pick < hit->u + hit->v ? 1U : 0U) + (pick < hit->v ? 1U : 0U);
  return &world->vertices[world->triangles[hit->triangle].vertex[corner]];
}

// Applies the hit's albedo. Returns the site to link to; or moves the path onto the triangle, to
// bounce on, and returns VB_NONE.
VB_FUNCTION uint land_on_triangle(const World* world, LightPath* path, const Ray* ray,
                                  const Arrival* arrival) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[arrival->hit.triangle];
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  const Vec3 at = barycentrics_of_hit(&arrival->hit);
  if (arrival->solid)
    path->throughput = path->throughput * albedo_of(surface, base_color(world, triangle, at));
  const Vec3 face = face_normal_of(world, path, triangle);
  const bool front = dot(face, ray->direction) < 0.0F;
  // A site with another ray mask has other blockers, and a site on a wheel has other directions.
  if (front && surface->mask == path->mask && !is_spinning(path)) {
    VB_GLOBAL const Vertex* corner = pick_corner(world, path, &arrival->hit);
    if (path->length > corner->link_distance) return corner->site;
  }
  path->face_normal = face * (front ? 1.0F : -1.0F);
  move_to_triangle(world, path, triangle, at);
  return VB_NONE;
}

VB_FUNCTION void land_on_ground(const World* world, LightPath* path, const Ray* ray) {
  const float* albedo = world->constants.ground_albedo;
  path->throughput = path->throughput * vec3(albedo[0], albedo[1], albedo[2]);
  path->origin = path->origin + ray->direction * ray->end;
  path->origin.y = world->constants.ground_height;
  path->face_normal = vec3(0.0F, 1.0F, 0.0F);
}

VB_FUNCTION bool survives_roulette(LightPath* path) {
  const float survival_probability =
      max_component(path->throughput) * (1.0F / VB_ROULETTE_THROUGHPUT);
  if (survival_probability >= 1.0F) return true;
  if (path_random(path, kRoulette) >= survival_probability) return false;
  path->throughput = path->throughput * (1.0F / survival_probability);
  return true;
}

// Traces a ray where it only matters whether it escapes, with the quicker any-hit query.
VB_FUNCTION void trace_last_ray(const World* world, LightPath* path, const Ray* ray,
                                VB_GLOBAL Vec4* sums) {
  const Vec3 transmitted = ray->end == VB_FAR ? transmittance(world, path, *ray) : grey(0.0F);
  if (max_component(transmitted) > 0.0F) {
    path->throughput = path->throughput * transmitted;
    add_sky_light(world, path, luminance(transmitted), sums);
  } else if (path->depth == 0) {
    path->signal += link_signal(path);
  }
}

// Adds the light that reaches the path's end to `sums`, the sums for the path's depth, and follows
// its ray. Returns whether the path bounced on. If it ends at a site, `target` gets that site.
VB_FUNCTION bool extend_path(const World* world, LightPath* path, VB_GLOBAL Vec4* sums,
                             uint* target) {
  sample_lights(world, path, sums);
  const Ray ray = make_ray(world, path, path->direction);
  const bool may_bounce = path->depth < world->constants.bounces;
  const bool needs_distance = path->depth == 0 && path->max_distance != VB_FAR;
  if (!may_bounce && !needs_distance && world->constants.has_emitters == 0) {
    trace_last_ray(world, path, &ray, sums);
    return false;
  }

  const Arrival arrival = follow_ray(world, path, ray, may_bounce);
  const bool missed = arrival.hit.triangle == VB_NONE;
  if (missed && ray.end == VB_FAR) {
    add_sky_light(world, path, arrival.open, sums);
    return false;
  }
  if (needs_distance) tally_transfer(world, path, vec4(0.0F, 0.0F, 0.0F, arrival.open), sums);
  if (!missed && arrival.solid && world->constants.has_emitters != 0)
    add_hit_emission(world, path, &ray, &arrival.hit, sums);
  if (!may_bounce || ray.end == 0.0F) {
    if (path->depth == 0) path->signal += link_signal(path);
    return false;
  }

  path->length += arrival.hit.distance;
  if (missed) {
    land_on_ground(world, path, &ray);
  } else {
    *target = land_on_triangle(world, path, &ray, &arrival);
  }
  if (*target != VB_NONE) path->signal += link_signal(path);
  if (*target != VB_NONE || !survives_roulette(path)) return false;
  ++path->depth;
  path->normal = path->face_normal;
  choose_direction(world, path);
  return true;
}

VB_FUNCTION ushort pack_throughput(float value) {
  return (ushort)round_down(smaller(value, 1.0F) * 65535.0F + 0.5F);
}

VB_FUNCTION Link make_link(const World* world, const LightPath* path, uint patch, uint target) {
  if (world->constants.row.directional != VB_NONE)
    patch |= cell_of_direction(path->first_direction, VB_LINK_DIRECTIONS) << VB_PATCH_BITS;
  const Vec3 t = path->throughput;
  const Link link = {patch,
                     path->half_sign < 0.0F ? target | VB_SECOND_HALF : target,
                     {pack_throughput(t.x), pack_throughput(t.y), pack_throughput(t.z)},
                     {(uchar)(path->hats.y * 255.0F), (uchar)(path->hats.z * 255.0F)}};
  return link;
}

VB_END_KERNEL

#endif
