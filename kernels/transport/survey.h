// How much a point of the surface is seen, which is its weight in the surface fit.
//
// A survey ray that escapes counts in full, through any glass. One that crosses open space to the
// front of another surface counts a little, since a viewer could stand there: that is all there is
// in a closed room. A point that is buried sees only back faces, and one in a gap has no space.
// Each eye adds the solid angle that the point has from there.
#ifndef VBAKE_KERNELS_TRANSPORT_SURVEY_H
#define VBAKE_KERNELS_TRANSPORT_SURVEY_H

#include "kernels/transport/visibility.h"

#define VB_SEEN_INDOORS 0.15F
#define VB_ROOM_SIZE 0.125F  // a hit nearer than this counts for less
#define VB_SAMPLES_PER_POINT 4U
#define VB_NEAREST_SIGHT 0.02F  // what is nearer to an eye counts as if it were this far

VB_BEGIN_KERNEL

// Traces a new path's first ray as a survey ray, and gives its length in `distance`. The path
// cannot serve as a sample afterwards.
VB_FUNCTION float seen_from_around(const World* world, LightPath* path, float* distance) {
  const Ray ray = make_ray(world, path, path->direction);
  if (can_hit(&ray)) ++path->rays;
  const Hit hit = find_hit(world, path, kCastsSolid, ray);
  *distance = hit.distance;
  if (hit.distance == VB_FAR) return 1.0F;
  if (hit.triangle != VB_NONE && !hits_front(world, path, &ray, &hit)) return 0.0F;
  return VB_SEEN_INDOORS * smaller(hit.distance * (1.0F / VB_ROOM_SIZE), 1.0F);
}

// The solid angle that a unit of area at the path's origin has from the eye, or 0 if it is hidden.
VB_FUNCTION float solid_angle_from_eye(const World* world, LightPath* path,
                                       VB_GLOBAL const Eye* eye) {
  const Vec3 offset = load_vec3(eye->position) - path->origin;
  const float squared = larger(dot(offset, offset), VB_MIN_SQUARED_DISTANCE);
  const float distance = square_root(squared);
  const Vec3 direction = offset * (1.0F / distance);
  const float cosine = dot(direction, path->face_normal);
  Ray ray = make_ray(world, path, direction);
  if (cosine <= 0.0F || ray.end < distance) return 0.0F;
  ray.end = distance;
  ++path->rays;
  if (find_hit(world, path, kCastsSolid, ray).triangle != VB_NONE) return 0.0F;
  return cosine / larger(squared, VB_NEAREST_SIGHT * VB_NEAREST_SIGHT);
}

// Rejection sampling: keeps a point of a patch in proportion to how much it is seen. The survey ray
// is independent of the point's samples, or the fit would favour samples that escape.
VB_FUNCTION bool keeps_point(const World* world, VB_GLOBAL const Patch* patch, Vec3 at, uint seed,
                             uint index, uint* rays) {
  LightPath path = start_path(world, &world->triangles[patch->triangle], at, mix_bits(seed), index);
  float lacking = path_random(&path, kKeepPoint) * patch->ceiling;
  for (uint e = 0; e < world->constants.eyes && lacking >= 0.0F; ++e)
    lacking -= world->eyes[e].weight * solid_angle_from_eye(world, &path, &world->eyes[e]);
  float distance = 0.0F;
  if (lacking >= 0.0F && lacking < 1.0F) lacking -= seen_from_around(world, &path, &distance);
  *rays += path.rays;
  return lacking < 0.0F;
}

VB_END_KERNEL

#endif
