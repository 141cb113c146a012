// Rays that wait to be traced together, and their hits, with an array for each field.
#ifndef VBAKE_KERNELS_TRANSPORT_RAY_QUEUE_H
#define VBAKE_KERNELS_TRANSPORT_RAY_QUEUE_H

#include "kernels/transport/traversal.h"

// The items in any queue. A GPU's wave is many short queues. On a CPU each array is an odd number
// of cache lines, so that the fields of one item do not compete for one set of the cache.
#define VB_GPU_QUEUE_SIZE 64U
#ifdef VB_ON_GPU
#define VB_QUEUE_SIZE VB_GPU_QUEUE_SIZE
#else
#define VB_QUEUE_SIZE 528U
#endif

VB_BEGIN_KERNEL

// An item's place in a queue. With the width of a pointer, a CPU's compiler can tell that it never
// wraps round, and so that neighbouring items lie side by side.
typedef size_t Slot;

typedef struct Vec3Array {
  float x[VB_QUEUE_SIZE], y[VB_QUEUE_SIZE], z[VB_QUEUE_SIZE];
} Vec3Array;

VB_FUNCTION Vec3 get_vec3(VB_GLOBAL const Vec3Array* array, Slot i) {
  return vec3(array->x[i], array->y[i], array->z[i]);
}

VB_FUNCTION void put_vec3(VB_GLOBAL Vec3Array* array, Slot i, Vec3 v) {
  array->x[i] = v.x;
  array->y[i] = v.y;
  array->z[i] = v.z;
}

typedef struct RayQueue {
  Vec3Array origin;
  Vec3Array direction;
  float start[VB_QUEUE_SIZE];
  float end[VB_QUEUE_SIZE];
  uint mask[VB_QUEUE_SIZE];
  uint triangle[VB_QUEUE_SIZE];  // the traversal fills in this field and those after it
  float distance[VB_QUEUE_SIZE];
  float u[VB_QUEUE_SIZE];
  float v[VB_QUEUE_SIZE];
} RayQueue;

VB_FUNCTION Ray get_ray(VB_GLOBAL const RayQueue* queue, Slot i) {
  const Ray ray = {get_vec3(&queue->origin, i), queue->start[i], get_vec3(&queue->direction, i),
                   queue->end[i], queue->mask[i]};
  return ray;
}

VB_FUNCTION void put_ray(VB_GLOBAL RayQueue* queue, Slot i, const Ray* ray) {
  put_vec3(&queue->origin, i, ray->origin);
  put_vec3(&queue->direction, i, ray->direction);
  queue->start[i] = ray->start;
  queue->end[i] = ray->end;
  queue->mask[i] = ray->mask;
}

VB_FUNCTION Hit get_hit(VB_GLOBAL const RayQueue* queue, Slot i) {
  const Hit hit = {queue->triangle[i], queue->distance[i], queue->u[i], queue->v[i]};
  return hit;
}

VB_FUNCTION void put_hit(VB_GLOBAL RayQueue* queue, Slot i, const Hit* hit) {
  queue->triangle[i] = hit->triangle;
  queue->distance[i] = hit->distance;
  queue->u[i] = hit->u;
  queue->v[i] = hit->v;
}

VB_END_KERNEL

#endif
