// A wave: the paths that go through the stages together, with an array for each field. A stage
// reads whole records, and the compiler drops the fields that it does not use.
#ifndef VBAKE_KERNELS_TRANSPORT_WAVE_H
#define VBAKE_KERNELS_TRANSPORT_WAVE_H

#include "kernels/transport/lights.h"
#include "kernels/transport/ray_queue.h"
#include "kernels/transport/sh.h"

VB_BEGIN_KERNEL

// The fields of a LightPath, and the patch that it belongs to.
typedef struct PathQueue {
  Vec3Array origin;
  Vec3Array normal;
  Vec3Array face_normal;
  Vec3Array direction;
  Vec3Array first_direction;
  Vec3Array throughput;
  Vec3Array hats;
  float length[VB_QUEUE_SIZE];
  float max_distance[VB_QUEUE_SIZE];
  float spin_cosine[VB_QUEUE_SIZE];
  float spin_sine[VB_QUEUE_SIZE];
  float signal[VB_QUEUE_SIZE];
  float half_sign[VB_QUEUE_SIZE];
  uint mask[VB_QUEUE_SIZE];
  uint seed[VB_QUEUE_SIZE];
  uint index[VB_QUEUE_SIZE];
  uint depth[VB_QUEUE_SIZE];
  uint rays[VB_QUEUE_SIZE];
  uint has_both_sides[VB_QUEUE_SIZE];
  uint patch[VB_QUEUE_SIZE];
} PathQueue;

VB_FUNCTION LightPath get_path(VB_GLOBAL const PathQueue* queue, Slot i) {
  const LightPath path = {get_vec3(&queue->origin, i),
                          get_vec3(&queue->normal, i),
                          get_vec3(&queue->face_normal, i),
                          get_vec3(&queue->direction, i),
                          get_vec3(&queue->first_direction, i),
                          get_vec3(&queue->throughput, i),
                          get_vec3(&queue->hats, i),
                          queue->length[i],
                          queue->max_distance[i],
                          queue->spin_cosine[i],
                          queue->spin_sine[i],
                          queue->signal[i],
                          queue->half_sign[i],
                          queue->mask[i],
                          queue->seed[i],
                          queue->index[i],
                          queue->depth[i],
                          queue->rays[i],
                          queue->has_both_sides[i]};
  return path;
}

VB_FUNCTION void put_path(VB_GLOBAL PathQueue* queue, Slot i, const LightPath* path) {
  put_vec3(&queue->origin, i, path->origin);
  put_vec3(&queue->normal, i, path->normal);
  put_vec3(&queue->face_normal, i, path->face_normal);
  put_vec3(&queue->direction, i, path->direction);
  put_vec3(&queue->first_direction, i, path->first_direction);
  put_vec3(&queue->throughput, i, path->throughput);
  put_vec3(&queue->hats, i, path->hats);
  queue->length[i] = path->length;
  queue->max_distance[i] = path->max_distance;
  queue->spin_cosine[i] = path->spin_cosine;
  queue->spin_sine[i] = path->spin_sine;
  queue->signal[i] = path->signal;
  queue->half_sign[i] = path->half_sign;
  queue->mask[i] = path->mask;
  queue->seed[i] = path->seed;
  queue->index[i] = path->index;
  queue->depth[i] = path->depth;
  queue->rays[i] = path->rays;
  queue->has_both_sides[i] = path->has_both_sides;
}

// What paths start from. Their mask, max_distance, seed and index wait in the PathQueue.
typedef struct StartQueue {
  Vec3Array corners[3];
  Vec3Array normals[3];
  Vec3Array face_normal;
  Vec3Array fixed_point;
  uint flags[VB_QUEUE_SIZE];
  uint point[VB_QUEUE_SIZE];   // its index in the run
  uint middle[VB_QUEUE_SIZE];  // the first point of the run's second half
} StartQueue;

typedef struct MediumQueue {
  uint surface[VB_QUEUE_SIZE];
  float since[VB_QUEUE_SIZE];
} MediumQueue;

VB_FUNCTION Medium get_medium(VB_GLOBAL const MediumQueue* queue, Slot i) {
  const Medium medium = {queue->surface[i], queue->since[i]};
  return medium;
}

VB_FUNCTION void put_medium(VB_GLOBAL MediumQueue* queue, Slot i, Medium medium) {
  queue->surface[i] = medium.surface;
  queue->since[i] = medium.since;
}

typedef struct WalkQueue {
  uint node[VB_QUEUE_SIZE];
  uint first[VB_QUEUE_SIZE];
  uint is_near[VB_QUEUE_SIZE];
  float power[VB_QUEUE_SIZE];
  float pick[VB_QUEUE_SIZE];
  float probability[VB_QUEUE_SIZE];
} WalkQueue;

VB_FUNCTION TreeWalk get_walk(VB_GLOBAL const WalkQueue* queue, Slot i) {
  const TreeWalk walk = {queue->node[i],  queue->first[i], queue->is_near[i],
                         queue->power[i], queue->pick[i],  queue->probability[i]};
  return walk;
}

VB_FUNCTION void put_walk(VB_GLOBAL WalkQueue* queue, Slot i, const TreeWalk* walk) {
  queue->node[i] = walk->node;
  queue->first[i] = walk->first;
  queue->is_near[i] = walk->is_near;
  queue->power[i] = walk->power;
  queue->pick[i] = walk->pick;
  queue->probability[i] = walk->probability;
}

typedef struct ShapeQueue {
  Vec3Array corner;
  Vec3Array edges[2];
  Vec3Array normal;
  uint flags[VB_QUEUE_SIZE];
} ShapeQueue;

VB_FUNCTION EmitterShape get_shape(VB_GLOBAL const ShapeQueue* queue, Slot i) {
  const EmitterShape shape = {get_vec3(&queue->corner, i),
                              {get_vec3(&queue->edges[0], i), get_vec3(&queue->edges[1], i)},
                              get_vec3(&queue->normal, i),
                              queue->flags[i]};
  return shape;
}

VB_FUNCTION void put_shape(VB_GLOBAL ShapeQueue* queue, Slot i, const EmitterShape* shape) {
  put_vec3(&queue->corner, i, shape->corner);
  put_vec3(&queue->edges[0], i, shape->edges[0]);
  put_vec3(&queue->edges[1], i, shape->edges[1]);
  put_vec3(&queue->normal, i, shape->normal);
  queue->flags[i] = shape->flags;
}

// The rays of some of the paths.
typedef struct PathRays {
  RayQueue rays;
  uint path[VB_QUEUE_SIZE];
} PathRays;

// A ray that is not wanted, or can hit nothing, starts beyond its end.
VB_FUNCTION void put_path_ray(VB_GLOBAL PathRays* queue, Slot slot, Slot path, Ray ray,
                              bool is_wanted) {
  ray.start = is_wanted ? ray.start : 2.0F * VB_FAR;
  put_ray(&queue->rays, slot, &ray);
  queue->path[slot] = (uint)path;
}

typedef struct Wave {
  StartQueue starts;
  PathQueue paths;
  PathRays solid;   // rays for solid surfaces
  PathRays layers;  // the same rays, up to their hits, for see-through surfaces
  PathRays wheels;  // either kind, as the path's own wheel sees it

  // The rest is by path.
  float sh[VB_MAX_COEFFICIENTS][VB_QUEUE_SIZE];  // of its direction
  // A new path's measure_sh_error. These lie path by path, since each is added up as one vector.
  float sh_errors[(VB_MAX_COEFFICIENTS - 1) * VB_QUEUE_SIZE];
  Vec3Array numbers;  // for the decision in hand
  WalkQueue walks;
  ShapeQueue shapes;
  Vec3Array light;  // of the light sample in hand
  Vec3Array light_direction;
  float light_distance[VB_QUEUE_SIZE];
  uint is_on_layer[VB_QUEUE_SIZE];
  float open[VB_QUEUE_SIZE];  // as in an Arrival
  MediumQueue media;          // of each path's latest ray

  uint sums[VB_QUEUE_SIZE];           // on a CPU: which of the partial sums it adds to
  uint takes_any_hit[VB_QUEUE_SIZE];  // on a GPU: whether any hit of its solid ray will do
  float lacking[VB_QUEUE_SIZE];       // on a GPU: the seen weight that a survey path's start lacks
} Wave;

VB_END_KERNEL

#endif
