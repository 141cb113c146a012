// The stages of a light path, one path at a time. A device runs each stage over a batch, and
// traverses the batch's rays in between:
//
//   start_path, then at each depth: aim_at_sun, [any hit], aim_path, [closest hit], advance_path
#ifndef VBAKE_KERNELS_TRANSPORT_H
#define VBAKE_KERNELS_TRANSPORT_H

#include "kernels/records.h"
#include "kernels/sampling.h"

#define VB_ROULETTE_THROUGHPUT 0.3F  // a dimmer path is ended at random, or raised to this
#define VB_HORIZON 1e6F              // the ground is met no further away

VB_BEGIN_KERNEL

typedef struct LightPath {
  Vec3 origin;
  Vec3 normal;       // shading normal at the origin
  Vec3 face_normal;  // on the same side
  Vec3 direction;    // as sampled about `normal`, so it may point below the face
  Vec3 throughput;
  float length;
  uint seed;
  uint index;
  uchar place[2];
} LightPath;

typedef enum Outcome { kEscaped, kLinked, kBounced, kAbsorbed } Outcome;

VB_FUNCTION Vec3 surface_point(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at) {
  const Vec3 a = load_vec3(world->vertices[triangle->vertex[0]].position);
  const Vec3 b = load_vec3(world->vertices[triangle->vertex[1]].position);
  const Vec3 c = load_vec3(world->vertices[triangle->vertex[2]].position);
  return a + (b - a) * at.y + (c - a) * at.z;
}

VB_FUNCTION Vec3 shading_normal(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at) {
  const Vec3 blend = load_vec3(world->vertices[triangle->vertex[0]].normal) * at.x +
                     load_vec3(world->vertices[triangle->vertex[1]].normal) * at.y +
                     load_vec3(world->vertices[triangle->vertex[2]].normal) * at.z;
  const float squared = dot(blend, blend);
  if (triangle->flat != 0 || squared < 1e-12F) return load_vec3(triangle->normal);
  return blend * (1.0F / square_root(squared));
}

VB_FUNCTION Vec3 patch_point(const World* world, VB_GLOBAL const Patch* patch, uint seed,
                             uint index) {
  if (patch->inset > 0.0F) {
    const float own = 1.0F - 2.0F * patch->inset;
    return vec3(patch->share[0] > 0.0F ? own : patch->inset,
                patch->share[1] > 0.0F ? own : patch->inset,
                patch->share[2] > 0.0F ? own : patch->inset);
  }
  const float a = sobol_number(world->sobol, seed, index, 2);
  const float b = sobol_number(world->sobol, seed, index, 3);
  // A little inside the edges, so that rounding cannot put it behind the next face.
  return triangle_point(a, b) * 0.9997F + vec3(1e-4F, 1e-4F, 1e-4F);
}

VB_FUNCTION void choose_direction(const World* world, LightPath* path, uint dimension) {
  const float a = sobol_number(world->sobol, path->seed, path->index, dimension);
  const float b = sobol_number(world->sobol, path->seed, path->index, dimension + 1);
  path->direction =
      turn_to(path->normal, frame_side(path->face_normal, path->normal), cosine_point(a, b));
}

VB_FUNCTION LightPath start_path(const World* world, VB_GLOBAL const Patch* patch, uint seed,
                                 uint index) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[patch->triangle];
  const Vec3 at = patch_point(world, patch, seed, index);
  const Vec3 face = load_vec3(triangle->normal);
  LightPath path;
  path.normal = shading_normal(world, triangle, at);
  path.face_normal = face * (dot(face, path.normal) < 0.0F ? -1.0F : 1.0F);
  path.origin = surface_point(world, triangle, at) + path.face_normal * VB_LIFT;
  path.throughput = vec3(1.0F, 1.0F, 1.0F);
  path.length = 0.0F;
  path.seed = seed;
  path.index = index;
  path.place[0] = (uchar)(at.y * 254.999F);
  path.place[1] = (uchar)(at.z * 254.999F);
  choose_direction(world, &path, 0);
  return path;
}

// Mirrored above the path's own face if need be, and ended at the ground. Below the ground, where
// all is solid, it has no length.
VB_FUNCTION Ray make_ray(const World* world, const LightPath* path, Vec3 direction) {
  const Vec3 d =
      direction - path->face_normal * (2.0F * smaller(dot(direction, path->face_normal), 0.0F));
  Ray ray = {{path->origin.x, path->origin.y, path->origin.z}, 0.0F, {d.x, d.y, d.z}, VB_FAR};
  if (world->has_ground) {
    const float height = path->origin.y - world->ground_height;
    if (d.y < 0.0F) ray.end = smaller(height / -d.y, VB_HORIZON);
    if (height < 0.0F) ray.end = 0.0F;
  }
  return ray;
}

// Returns the sun's cosine, which counts if nothing blocks `ray`. Zero needs no ray.
VB_FUNCTION float aim_at_sun(const World* world, const LightPath* path, Ray* ray) {
  *ray = make_ray(world, path, world->sun);
  return ray->end == VB_FAR ? larger(dot(path->normal, world->sun), 0.0F) : 0.0F;
}

VB_FUNCTION Ray aim_path(const World* world, const LightPath* path) {
  return make_ray(world, path, path->direction);
}

// One corner of the hit, chosen so that links interpolate on average.
VB_FUNCTION VB_GLOBAL const Vertex* pick_corner(const World* world, const LightPath* path,
                                                const Hit* hit, uint depth) {
  const float pick = random_number(~path->seed, path->index, 2 * depth);
  const uint corner = (pick < hit->u + hit->v ? 1U : 0U) + (pick < hit->v ? 1U : 0U);
  return &world->vertices[world->triangles[hit->triangle].vertex[corner]];
}

VB_FUNCTION bool survives_roulette(LightPath* path, uint depth) {
  const Vec3 t = path->throughput;
  const float chance = larger(t.x, larger(t.y, t.z)) * (1.0F / VB_ROULETTE_THROUGHPUT);
  if (chance >= 1.0F) return true;
  if (random_number(~path->seed, path->index, 2 * depth + 1) >= chance) return false;
  path->throughput = t * (1.0F / chance);
  return true;
}

// Takes a path that has bounced `depth` times to the end of its ray. If it is linked, `target` is
// the site. At the last depth, it only matters whether there was a hit.
VB_FUNCTION Outcome advance_path(const World* world, LightPath* path, const Ray* ray,
                                 const Hit* hit, uint depth, uint* target) {
  const bool missed = hit->triangle == VB_NONE;
  if (missed && ray->end == VB_FAR) return kEscaped;
  if (depth == world->bounces || ray->end == 0.0F) return kAbsorbed;

  const Vec3 travel = vec3(ray->direction[0], ray->direction[1], ray->direction[2]);
  if (missed) {
    path->throughput = path->throughput * world->ground_albedo;
    path->length += ray->end;
    path->origin = path->origin + travel * ray->end;
    path->origin.y = world->ground_height;
    path->face_normal = vec3(0.0F, 1.0F, 0.0F);
  } else {
    VB_GLOBAL const Triangle* triangle = &world->triangles[hit->triangle];
    const Vec4 albedo = world->albedos[triangle->part];
    path->throughput = path->throughput * vec3(albedo.x, albedo.y, albedo.z);
    path->length += hit->distance;
    const Vec3 face = load_vec3(triangle->normal);
    const bool front = dot(face, travel) < 0.0F;
    VB_GLOBAL const Vertex* corner = pick_corner(world, path, hit, depth);
    if (front && path->length > corner->link_distance) {
      *target = corner->site;
      return kLinked;
    }
    path->face_normal = face * (front ? 1.0F : -1.0F);
    path->origin =
        surface_point(world, triangle, vec3(0.0F, hit->u, hit->v)) + path->face_normal * VB_LIFT;
  }
  if (!survives_roulette(path, depth)) return kAbsorbed;
  path->normal = path->face_normal;
  choose_direction(world, path, 4 + 2 * depth);
  return kBounced;
}

VB_FUNCTION Link make_link(const LightPath* path, uint patch, uint target) {
  const Vec3 t = path->throughput * 65535.0F + vec3(0.5F, 0.5F, 0.5F);
  const Link link = {
      patch, target, {(ushort)t.x, (ushort)t.y, (ushort)t.z}, {path->place[0], path->place[1]}};
  return link;
}

VB_END_KERNEL

#endif
