// How much a point of the surface is seen, which is its weight in the surface fit.
//
// A survey ray that escapes counts in full, through any glass. One that crosses open space to the
// front of another surface counts a little, since a viewer could stand there: that is all there is
// in a closed room. A point that is buried sees only back faces, and one in a gap has no space.
#ifndef VBAKE_KERNELS_TRANSPORT_SURVEY_H
#define VBAKE_KERNELS_TRANSPORT_SURVEY_H

#include "kernels/transport/visibility.h"

#define VB_SEEN_INDOORS 0.04F
#define VB_ROOM_SIZE 0.25F  // a hit nearer than this counts for less
#define VB_SAMPLES_PER_POINT 4U

VB_BEGIN_KERNEL

// Traces a new path's first ray as a survey ray. The path cannot serve as a sample afterwards.
VB_FUNCTION float seen_weight(const World* world, LightPath* path) {
  const Ray ray = make_ray(world, path, path->direction);
  if (can_hit(&ray)) ++path->rays;
  const Hit hit = find_hit(world, path, kCastsSolid, ray);
  if (hit.distance == VB_FAR) return 1.0F;
  if (hit.triangle != VB_NONE &&
      dot(face_normal_of(world, path, &world->triangles[hit.triangle]), ray.direction) > 0.0F) {
    return 0.0F;
  }
  return VB_SEEN_INDOORS * smaller(hit.distance * (1.0F / VB_ROOM_SIZE), 1.0F);
}

// Rejection sampling: keeps a point of a patch in proportion to how much it is seen. The survey ray
// is independent of the point's samples, or the fit would favour samples that escape.
VB_FUNCTION bool keeps_point(const World* world, VB_GLOBAL const Patch* patch, Vec3 at, uint seed,
                             uint index, uint* rays) {
  LightPath path = start_path(world, &world->triangles[patch->triangle], at, mix_bits(seed), index);
  const bool kept = path_random(&path, kKeepPoint) * patch->ceiling < seen_weight(world, &path);
  *rays += path.rays;
  return kept;
}

// How many points of a patch to try: at least one. The count depends on the triangle alone, so that
// every block that has the triangle draws the same points.
VB_FUNCTION uint patch_points(VB_GLOBAL const Patch* patch, float samples) {
  return (uint)larger(patch->points * samples + 0.5F, 1.0F);
}

VB_FUNCTION void tally_fit_sums(const LightPath* path, FitSums* fit_sums) {
  const Vec3 w = corner_weights(path->packed_uv[0], path->packed_uv[1]);
  const float hats[3] = {w.x, w.y, w.z};
  for (uint corner = 0; corner < 3; ++corner) {
    fit_sums->hats[corner] += hats[corner];
    fit_sums->pairs[corner] += hats[corner] * hats[(corner + 1) % 3];
    fit_sums->signals[corner] += hats[corner] * path->signal;
  }
  fit_sums->squared_signal += path->signal * path->signal;
}

VB_END_KERNEL

#endif
