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

// The seed of the points at which setup surveys a triangle.
VB_FUNCTION uint seed_of_triangle(uint triangle) { return mix_bits(triangle); }

// The seed of the paths that survey a run's points. They cannot serve as samples.
VB_FUNCTION uint survey_seed(uint seed) { return mix_bits(seed); }

// Rejection sampling keeps a patch's point in proportion to how much it is seen. This is the seen
// weight that the start of a survey path lacks to be kept, before any of its rays. Those are
// independent of the point's samples, or the fit would favour samples that escape.
VB_FUNCTION float draw_lacking(const LightPath* path, VB_GLOBAL const Patch* patch) {
  return path_random(path, kKeepPoint) * patch->ceiling;
}

// Whether a survey ray could make up the seen weight that a point lacks.
VB_FUNCTION bool needs_survey_ray(float lacking) { return lacking >= 0.0F && lacking < 1.0F; }

// Whether only a ray that escapes can make up for it, which the quicker any-hit query can say.
VB_FUNCTION bool needs_escape(float lacking) { return lacking >= VB_SEEN_INDOORS; }

// Adds a survey ray to its triangle's means: of the seen weight, of the rays that escape, and of
// those that end within the triangle's own length.
VB_FUNCTION Vec3 tally_sight(const World* world, uint t, Vec3 tally, float seen, float distance,
                             float share) {
  VB_GLOBAL const Triangle* triangle = &world->triangles[t];
  const Vec3 edge = corner_of(world, triangle, 1) - corner_of(world, triangle, 0);
  return tally + vec3(seen, distance == VB_FAR ? 1.0F : 0.0F,
                      distance < square_root(dot(edge, edge)) ? 1.0F : 0.0F) *
                     share;
}

// Adds a point's solid angle from an eye to its triangle's mean, in x, and maximum, in y.
VB_FUNCTION Vec3 tally_angle(Vec3 tally, float angle, float share) {
  return vec3(tally.x + share * angle, larger(tally.y, angle), 0.0F);
}

VB_END_KERNEL

#endif
