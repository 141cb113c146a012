// Rays and their hits. Finding those is the only part of the light transport that each device
// writes for itself. It is watertight, and tests the triangles of one Casting that match the ray
// mask.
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

VB_END_KERNEL

#endif
