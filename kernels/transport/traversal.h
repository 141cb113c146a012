// The only part of the light transport that each device writes for itself.
#ifndef VBAKE_KERNELS_TRANSPORT_TRAVERSAL_H
#define VBAKE_KERNELS_TRANSPORT_TRAVERSAL_H

#include "kernels/transport/world.h"

VB_BEGIN_KERNEL

typedef struct Ray {
  Vec3 origin;
  float start;
  Vec3 direction;
  float end;
  uint mask;
} Ray;

typedef struct Hit {
  uint triangle;  // VB_NONE for a miss, when `distance` is the ray's end
  float distance;
  float u, v;
} Hit;

// Both queries are watertight, and test the triangles of one Casting that match the ray mask.
VB_DEVICE Hit closest_hit(const struct Bvhs* bvhs, uint casting, const Ray* ray);
VB_DEVICE bool any_hit(const struct Bvhs* bvhs, uint casting, const Ray* ray);

VB_END_KERNEL

#endif
