// What happens to a path between its rays, on every device. stages.h takes these steps for a wave
// of paths.
#ifndef VBAKE_KERNELS_TRANSPORT_TRANSPORT_H
#define VBAKE_KERNELS_TRANSPORT_TRANSPORT_H

#include "kernels/transport/budget.h"
#include "kernels/transport/lights.h"
#include "kernels/transport/tally.h"

// Russian roulette ends a path with less throughput, or raises its throughput to this.
#define VB_ROULETTE_THROUGHPUT 0.3F
#define VB_LINK_DIRECTIONS 64U  // cells on each side of a link's octahedral map

VB_BEGIN_KERNEL

// Adds a light sample, once its shadow ray has found that `light` arrives.
VB_FUNCTION void add_sampled_light(const World* world, LightPath* path, uint column, Vec3 light,
                                   Vec3 direction, VB_GLOBAL Vec4* sums) {
  tally_light(world, path, column, light, direction, sums);
  path->signal += light_signal(world, path, light);
}

// `sh` and `errors` are those of the path's direction; only a path's first ray needs `errors`.
VB_FUNCTION void add_sky_light(const World* world, LightPath* path, float open, const float* sh,
                               const float* errors, VB_GLOBAL Vec4* sums) {
  tally_transfer(world, path, sh, with_w(path->throughput, path->depth == 0 ? open : 0.0F), sums);
  path->signal += escape_signal(path);
  if (world->constants.row.sky != VB_NONE) {
    const Vec4 sky = world->sky_map[cell_of_direction(path->direction, VB_SKY_SIDE)];
    path->signal += light_signal(world, path, rgb_of(sky)) - 0.5F * escape_signal(path);
    tally_light(world, path, world->constants.row.sky, rgb_of(sky), path->direction, sums);
    if (path->depth == 0 && !is_spinning(world, path))
      discount_smooth_sky(world, path, errors, sums);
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
  // meet_layer has applied a layer's lobe, so only its side is still needed.
  Lobe lobe = {grey(1.0F), false};
  if (arrival->solid || (surface->flags & kTranslucent) != 0)
    lobe = lobe_at_hit(world, path, &arrival->hit,
                       albedo_of(surface, base_color(world, triangle, at)));
  if (arrival->solid) path->throughput = path->throughput * lobe.weight;

  // A site with another ray mask has other blockers, and a site on a wheel has other directions.
  if (hits_front(world, path, ray, &arrival->hit) != lobe.is_transmitted &&
      surface->mask == path->mask && !is_spinning(world, path)) {
    VB_GLOBAL const Vertex* corner = pick_corner(world, path, &arrival->hit);
    if (path->length > corner->link_distance) return corner->site;
  }
  move_to_hit(world, path, ray, &arrival->hit, lobe.is_transmitted);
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

VB_FUNCTION bool may_bounce(const World* world, const LightPath* path) {
  return path->depth < world->constants.bounces;
}

// Whether what blocks the path's ray counts as partly open.
VB_FUNCTION bool fades_with_distance(const LightPath* path) {
  return path->depth == 0 && path->max_distance != VB_FAR;
}

// Whether all that matters is if the path's ray escapes, which the quicker any-hit query can say.
VB_FUNCTION bool only_escape_matters(const World* world, const LightPath* path) {
  const uint reasons = (may_bounce(world, path) ? 1U : 0U) + (fades_with_distance(path) ? 1U : 0U);
  return reasons + world->constants.has_emitters == 0;
}

// Ends a ray that has not reached the sky. Returns whether the path bounces on, and then it still
// needs a direction. If it ends at a site, `target` gets that site.
VB_FUNCTION bool land_path(const World* world, LightPath* path, const Ray* ray,
                           const Arrival* arrival, VB_GLOBAL Vec4* sums, uint* target) {
  const bool on_ground = arrival->hit.triangle == VB_NONE;
  if (!on_ground && arrival->solid && !only_escape_matters(world, path)) {
    Medium medium = arrival->medium;
    path->throughput = absorb_up_to_hit(world, path, &medium, path->throughput, ray, &arrival->hit);
    if (world->constants.has_emitters != 0) add_hit_emission(world, path, ray, &arrival->hit, sums);
  }
  if (!may_bounce(world, path) || ray->end == 0.0F) {
    if (path->depth == 0) path->signal += link_signal(path);
    return false;
  }

  path->length += arrival->hit.distance;
  if (on_ground) {
    land_on_ground(world, path, ray);
  } else {
    *target = land_on_triangle(world, path, ray, arrival);
  }
  if (*target != VB_NONE) path->signal += link_signal(path);
  if (*target != VB_NONE || !survives_roulette(path)) return false;
  ++path->depth;
  return true;
}

VB_FUNCTION ushort pack_throughput(float value) {
  const float rounded = smaller(value, 1.0F) * 65535.0F + 0.5F;
  return (ushort)(int)rounded;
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
