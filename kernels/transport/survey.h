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

// How much a path's start is seen, by a survey ray that has ended at `hit`.
VB_FUNCTION float seen_along(const World* world, const LightPath* path, const Ray* ray,
                             const Hit* hit) {
  if (reaches_sky(hit)) return 1.0F;
  if (hit->triangle != VB_NONE && !hits_front(world, path, ray, hit)) return 0.0F;
  return VB_SEEN_INDOORS * smaller(hit->distance * (1.0F / VB_ROOM_SIZE), 1.0F);
}

// Makes the ray to the eye. Returns the solid angle that a unit of area at the path's origin has
// from there if the ray hits nothing, which is 0 if it faces away or the ground is between.
VB_FUNCTION float aim_at_eye(const World* world, const LightPath* path, VB_GLOBAL const Eye* eye,
                             Ray* ray) {
  const Vec3 offset = load_vec3(eye->position) - path->origin;
  const float squared = larger(dot(offset, offset), VB_MIN_SQUARED_DISTANCE);
  const float distance = square_root(squared);
  const Vec3 direction = offset * (1.0F / distance);
  const float cosine = larger(dot(direction, path->face_normal), 0.0F);
  if (!make_shadow_ray(world, path, direction, distance, ray)) return 0.0F;
  return cosine / larger(squared, VB_NEAREST_SIGHT * VB_NEAREST_SIGHT);
}

// As aim_at_eye, but 0 if the path's origin is hidden.
VB_FUNCTION float solid_angle_from_eye(const World* world, LightPath* path,
                                       VB_GLOBAL const Eye* eye) {
  Ray ray;
  const float angle = aim_at_eye(world, path, eye, &ray);
  if (angle == 0.0F) return 0.0F;
  ++path->rays;
  return find_hit(world, path, kCastsSolid, ray).triangle == VB_NONE ? angle : 0.0F;
}

// The seed of the paths that survey a run's points. They cannot serve as samples.
VB_FUNCTION uint survey_seed(uint seed) { return mix_bits(seed); }

// Whether a survey ray could make up the seen weight that a point lacks to be kept.
VB_FUNCTION bool needs_survey_ray(float lacking) { return lacking >= 0.0F && lacking < 1.0F; }

// Rejection sampling: keeps a point of a patch in proportion to how much it is seen. The survey ray
// is independent of the point's samples, or the fit would favour samples that escape.
VB_FUNCTION bool keeps_point(const World* world, VB_GLOBAL const Patch* patch, Vec3 at, uint seed,
                             uint index, uint* rays) {
  LightPath path =
      start_path(world, &world->triangles[patch->triangle], at, survey_seed(seed), index);
  float lacking = path_random(&path, kKeepPoint) * patch->ceiling;
  for (uint e = 0; e < world->constants.eyes && lacking >= 0.0F; ++e)
    lacking -= world->eyes[e].weight * solid_angle_from_eye(world, &path, &world->eyes[e]);
  if (needs_survey_ray(lacking)) {
    const Ray ray = make_ray(world, &path, path.direction);
    if (can_hit(&ray)) ++path.rays;
    const Hit hit = find_hit(world, &path, kCastsSolid, ray);
    lacking -= seen_along(world, &path, &ray, &hit);
  }
  *rays += path.rays;
  return lacking < 0.0F;
}

VB_END_KERNEL

#endif
