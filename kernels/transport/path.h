// A light path, followed backwards from the surface that receives it, and how it begins.
#ifndef VBAKE_KERNELS_TRANSPORT_PATH_H
#define VBAKE_KERNELS_TRANSPORT_PATH_H

#include "kernels/transport/decisions.h"
#include "kernels/transport/records.h"

VB_BEGIN_KERNEL

typedef struct LightPath {
  Vec3 origin;
  Vec3 normal;       // shading normal at the origin
  Vec3 face_normal;  // geometric normal, on the same side as `normal`
  Vec3 direction;    // as sampled about `normal`, so it may point below the face
  Vec3 first_direction;
  Vec3 throughput;
  Vec3 hats;  // the sample's weight for each corner of its patch
  float length;
  float max_distance;
  float spin_cosine, spin_sine;  // the rotation of the wheel that the path began on
  float signal;                  // see budget.h
  float half_sign;               // 1 or -1, by which half of the samples the path is in
  uint mask;
  uint seed;
  uint index;
  uint depth;  // bounces so far
  uint rays;
  uint has_both_sides;  // whether the path's start was drawn from the two sides of its surface
} LightPath;

// The test of the world lets a compiler drop all code for wheels, where it knows of none.
VB_FUNCTION bool is_spinning(const World* world, const LightPath* path) {
  return world->wheels != 0 && path->mask > VB_MASK_LEVELS;  // NOLINT(modernize-use-nullptr): C
}

VB_FUNCTION VB_GLOBAL const Wheel* wheel_of_path(const World* world, const LightPath* path) {
  return &world->wheels[wheel_of_mask(path->mask) - 1];
}

// Rotates `v` with the path's wheel: from rest for a `sense` of 1, and back to rest for -1.
VB_FUNCTION Vec3 spin_vector(const World* world, const LightPath* path, Vec3 v, float sense) {
  if (!is_spinning(world, path)) return v;
  const Vec3 axle = load_vec3(wheel_of_path(world, path)->axle);
  const Vec3 along = axle * dot(axle, v);
  return along + (v - along) * path->spin_cosine + cross(axle, v) * (sense * path->spin_sine);
}

VB_FUNCTION Vec3 spin_point(const World* world, const LightPath* path, Vec3 p, float sense) {
  const Vec3 hub = load_vec3(wheel_of_path(world, path)->hub);
  return hub + spin_vector(world, path, p - hub, sense);
}

VB_FUNCTION bool spins_with(const World* world, const LightPath* path,
                            VB_GLOBAL const Triangle* triangle) {
  return is_spinning(world, path) &&
         world->surfaces[triangle->surface].wheel == wheel_of_mask(path->mask);
}

VB_FUNCTION Vec3 corner_of(const World* world, VB_GLOBAL const Triangle* triangle, uint corner) {
  return load_vec3(world->vertices[triangle->vertex[corner]].position);
}

VB_FUNCTION float doubled_area(const World* world, VB_GLOBAL const Triangle* triangle) {
  const Vec3 a = corner_of(world, triangle, 0);
  const Vec3 doubled = cross(corner_of(world, triangle, 1) - a, corner_of(world, triangle, 2) - a);
  return square_root(dot(doubled, doubled));
}

// A point of the triangle as the path sees it: rotated, if the triangle is on the path's wheel.
VB_FUNCTION Vec3 surface_point(const World* world, const LightPath* path,
                               VB_GLOBAL const Triangle* triangle, Vec3 at) {
  const Vec3 a = corner_of(world, triangle, 0);
  const Vec3 p =
      a + (corner_of(world, triangle, 1) - a) * at.y + (corner_of(world, triangle, 2) - a) * at.z;
  return spins_with(world, path, triangle) ? spin_point(world, path, p, 1.0F) : p;
}

// The triangle's geometric normal, rotated if the triangle is on the path's wheel.
VB_FUNCTION Vec3 face_normal_of(const World* world, const LightPath* path,
                                VB_GLOBAL const Triangle* triangle) {
  const Vec3 normal = load_vec3(triangle->normal);
  return spins_with(world, path, triangle) ? spin_vector(world, path, normal, 1.0F) : normal;
}

VB_FUNCTION Vec3 magnitudes(Vec3 v) { return vec3(magnitude(v.x), magnitude(v.y), magnitude(v.z)); }

// How far off a triangle a ray must start, so that rounding cannot put it behind. `coordinates`
// bounds the point's distance from the origin along the normal. The hit test's error grows with the
// triangle's size. Small triangles get more than that, to clear faces that nearly coincide.
VB_FUNCTION float offset_for(float coordinates, Vec3 long_edge) {
  const float size = max_component(magnitudes(long_edge));
  return VB_ROUNDING * (coordinates + larger(0.5F * size, smaller(64.0F * size, 0.5F)));
}

VB_FUNCTION float ray_offset_of(const World* world, VB_GLOBAL const Triangle* triangle,
                                Vec3 point) {
  // A turning wheel mixes the axes.
  const Vec3 axes = world->surfaces[triangle->surface].wheel != 0
                        ? grey(1.0F)
                        : magnitudes(load_vec3(triangle->normal));
  return offset_for(dot(axes, magnitudes(point)),
                    corner_of(world, triangle, 1) - corner_of(world, triangle, 0));
}

// Puts the path's origin just off a point of the triangle, on the side of its `face_normal`.
VB_FUNCTION void move_to_triangle(const World* world, LightPath* path,
                                  VB_GLOBAL const Triangle* triangle, Vec3 at) {
  const Vec3 point = surface_point(world, path, triangle, at);
  path->origin = point + path->face_normal * ray_offset_of(world, triangle, point);
}

// What a path's start needs of a triangle and its surface, with no pointers left to follow.
typedef struct Facet {
  Vec3 corners[3];
  Vec3 normals[3];
  Vec3 face_normal;
  uint flags;
  uint mask;
  float max_distance;
} Facet;

VB_FUNCTION Facet facet_of(const World* world, VB_GLOBAL const Triangle* triangle) {
  VB_GLOBAL const Surface* surface = &world->surfaces[triangle->surface];
  Facet facet;
  for (uint corner = 0; corner < 3; ++corner) {
    facet.corners[corner] = corner_of(world, triangle, corner);
    facet.normals[corner] = load_vec3(world->vertices[triangle->vertex[corner]].normal);
  }
  facet.face_normal = load_vec3(triangle->normal);
  facet.flags = surface->flags;
  facet.mask = surface->mask;
  facet.max_distance = surface->max_distance;
  return facet;
}

VB_FUNCTION Vec3 shading_normal(const Facet* facet, Vec3 at) {
  const Vec3 blend = facet->normals[0] * at.x + facet->normals[1] * at.y + facet->normals[2] * at.z;
  const float squared = (facet->flags & kFlat) != 0 ? 0.0F : dot(blend, blend);
  return choose(squared < 1e-12F, facet->face_normal,
                blend * (1.0F / square_root(larger(squared, 1e-12F))));
}

// The one point that a patch is sampled at, or zero if it is sampled all over.
VB_FUNCTION Vec3 fixed_point_of(VB_GLOBAL const Patch* patch) {
  const float own = patch->inset > 0.0F ? 1.0F - 2.0F * patch->inset : 0.0F;
  return vec3(patch->share[0] > 0.0F ? own : patch->inset,
              patch->share[1] > 0.0F ? own : patch->inset,
              patch->share[2] > 0.0F ? own : patch->inset);
}

VB_FUNCTION Vec3 draw_point(const World* world, Vec3 fixed_point, uint seed, uint index) {
  const float a = sobol_number(world->sobol, seed, index, kPositionA);
  const float b = sobol_number(world->sobol, seed, index, kPositionB);
  // Stay a little inside the edges, so that rounding cannot put the point behind the next face.
  const Vec3 drawn = sample_triangle(a, b) * 0.9997F + grey(1e-4F);
  return fixed_point + drawn * (fixed_point.x > 0.0F ? 0.0F : 1.0F);
}

VB_FUNCTION float start_number(const World* world, const LightPath* path, uint dimension) {
  return sobol_number(world->sobol, path->seed, path->index, dimension);
}

// Numbers for a Decision at the path's depth, stratified over the patch's samples.
VB_FUNCTION Vec3 path_sobol(const World* world, const LightPath* path, uint decision) {
  return stratified_numbers(world->sobol, seed_of_decision(path->seed, path->depth, decision),
                            path->index);
}

// A cheaper number for a Decision that gains little from stratification.
VB_FUNCTION float path_random(const LightPath* path, uint decision) {
  return random_number(seed_of_decision(path->seed, path->depth, decision), path->index);
}

VB_FUNCTION void point_path(LightPath* path, float a, float b) {
  path->direction = local_to_world(path->normal, frame_side(path->face_normal, path->normal),
                                   sample_cosine_hemisphere(a, b));
}

VB_FUNCTION void choose_first_direction(const World* world, LightPath* path) {
  const float a = start_number(world, path, kDirectionA);
  point_path(path, a, start_number(world, path, kDirectionB));
}

// A path that has bounced is shaded with its face's normal.
VB_FUNCTION void choose_bounce_direction(const World* world, LightPath* path) {
  const Vec3 numbers = path_sobol(world, path, kBounceDirection);
  path->normal = path->face_normal;
  point_path(path, numbers.x, numbers.y);
}

// Draws a uniform angle: the concentric map takes a point on a square's edge to one on a circle.
VB_FUNCTION void choose_wheel_angle(const World* world, LightPath* path) {
  const float around = 4.0F * start_number(world, path, kWheelAngle);
  const uint side = (uint)around;
  const Vec3 p = sample_cosine_hemisphere(0.75F, 0.25F + 0.5F * (around - (float)side)) * 2.0F;
  const float half_turn = side >= 2 ? -1.0F : 1.0F;
  path->spin_cosine = half_turn * (side % 2 == 0 ? p.x : -p.y);
  path->spin_sine = half_turn * (side % 2 == 0 ? p.y : p.x);
}

// A path whose origin, normals and direction are not set yet.
VB_FUNCTION LightPath new_path(uint mask, float max_distance, uint seed, uint index) {
  LightPath path;
  path.throughput = grey(1.0F);
  path.length = 0.0F;
  path.max_distance = max_distance;
  path.spin_cosine = 1.0F;
  path.spin_sine = 0.0F;
  path.signal = 0.0F;
  path.half_sign = 1.0F;
  path.mask = mask;
  path.seed = seed;
  path.index = index;
  path.depth = 0;
  path.rays = 0;
  return path;
}

VB_FUNCTION LightPath start_on_facet(const World* world, const Facet* facet, Vec3 at, uint seed,
                                     uint index) {
  LightPath path = new_path(facet->mask, facet->max_distance, seed, index);
  const Vec3 long_edge = facet->corners[1] - facet->corners[0];
  Vec3 point =
      facet->corners[0] + long_edge * at.y + (facet->corners[2] - facet->corners[0]) * at.z;
  Vec3 axes = magnitudes(facet->face_normal);
  if (is_spinning(world, &path)) {
    choose_wheel_angle(world, &path);
    point = spin_point(world, &path, point, 1.0F);
    axes = grey(1.0F);
  }
  path.has_both_sides = (facet->flags & kBothSides) != 0 ? 1 : 0;
  const float back_share = 0.5F * (float)(int)path.has_both_sides;
  const float side = start_number(world, &path, kWhichSide) < back_share ? -1.0F : 1.0F;
  path.normal = spin_vector(world, &path, shading_normal(facet, at), 1.0F) * side;
  const Vec3 face = spin_vector(world, &path, facet->face_normal, 1.0F);
  path.face_normal = face * (dot(face, path.normal) < 0.0F ? -1.0F : 1.0F);
  path.origin = point + path.face_normal * offset_for(dot(axes, magnitudes(point)), long_edge);
  path.hats = corner_weights((int)(at.y * 254.999F), (int)(at.z * 254.999F));
  choose_first_direction(world, &path);
  path.first_direction = path.direction;
  return path;
}

VB_FUNCTION LightPath start_path(const World* world, VB_GLOBAL const Triangle* triangle, Vec3 at,
                                 uint seed, uint index) {
  const Facet facet = facet_of(world, triangle);
  return start_on_facet(world, &facet, at, seed, index);
}

// The half_sign of a run's sample, from the index of its point. Each half of a run is stratified.
// Which is the positive one is random, since a run of an odd length has more of one.
VB_FUNCTION float half_sign_of(uint seed, uint middle, uint point) {
  const float first_sign = (mix_bits(seed + middle) & 1U) == 0 ? 1.0F : -1.0F;
  return point < middle ? first_sign : -first_sign;
}

VB_END_KERNEL

#endif
