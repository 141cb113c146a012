// GPU traversal: a 4-wide BVH, with the watertight triangle test of Woop, Benthin and Wald 2013.
#ifndef VBAKE_KERNELS_BVH_WIDE_TRAVERSAL_H
#define VBAKE_KERNELS_BVH_WIDE_TRAVERSAL_H

#include "kernels/bvh/wide_records.h"
#include "kernels/transport/traversal.h"

// Two triangles must round their shared edge alike, so no product there may be fused with a sum.
#ifdef __CUDACC__
#define VB_NOT_INLINED __noinline__
#define VB_PRODUCT(a, b) __fmul_rn(a, b)
#else
#pragma OPENCL FP_CONTRACT OFF
#define VB_NOT_INLINED __attribute__((noinline))
#define VB_PRODUCT(a, b) ((a) * (b))
#endif

VB_BEGIN_KERNEL

#ifdef __CUDACC__
VB_FUNCTION Vec4 max4(Vec4 a, Vec4 b) {
  return vec4(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z), fmaxf(a.w, b.w));
}
VB_FUNCTION Vec4 min4(Vec4 a, Vec4 b) {
  return vec4(fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z), fminf(a.w, b.w));
}
#else
VB_FUNCTION Vec4 max4(Vec4 a, Vec4 b) { return a > b ? a : b; }
VB_FUNCTION Vec4 min4(Vec4 a, Vec4 b) { return a < b ? a : b; }
#endif

// There is a BVH for kCastsSolid and one for kCastsLayer. Each root is `nodes[casting]`.
struct Bvhs {
  VB_GLOBAL const WideNode* nodes;
  VB_GLOBAL const LeafTriangle* triangles;
  VB_GLOBAL const Surface* surfaces;
  uint has_masks;
};

typedef struct TraversalSteps {
  uint nodes;
  uint triangles;
} TraversalSteps;

// The rows of the map that takes the ray to the Z axis.
typedef struct Shear {
  Vec3 x, y, z;
} Shear;

VB_FUNCTION Shear shear_of(Vec3 d) {
  const bool along_x = magnitude(d.x) >= larger(magnitude(d.y), magnitude(d.z));
  const bool along_y = !along_x && magnitude(d.y) >= magnitude(d.z);
  const Vec3 main =
      vec3(along_x ? 1.0F : 0.0F, along_y ? 1.0F : 0.0F, along_x || along_y ? 0.0F : 1.0F);
  const Vec3 second = vec3(main.z, main.x, main.y);
  const Vec3 third = vec3(main.y, main.z, main.x);
  const Vec3 z = main * (1.0F / dot(main, d));
  const Shear shear = {second - z * dot(second, d), third - z * dot(third, d), z};
  return shear;
}

VB_FUNCTION float unfused_dot(Vec3 a, Vec3 b) {
  return VB_PRODUCT(a.x, b.x) + VB_PRODUCT(a.y, b.y) + VB_PRODUCT(a.z, b.z);
}

// Among hits at one distance the lowest triangle index wins, so the BVH's shape changes no bit.
VB_FUNCTION bool intersect_triangle(const struct Bvhs* bvhs, VB_GLOBAL const LeafTriangle* leaf,
                                    const Ray* ray, const Shear* shear, Hit* hit) {
  const Vec3 a = load_vec3(leaf->corners[0]) - ray->origin;
  const Vec3 b = load_vec3(leaf->corners[1]) - ray->origin;
  const Vec3 c = load_vec3(leaf->corners[2]) - ray->origin;
  const Vec3 x = vec3(unfused_dot(a, shear->x), unfused_dot(b, shear->x), unfused_dot(c, shear->x));
  const Vec3 y = vec3(unfused_dot(a, shear->y), unfused_dot(b, shear->y), unfused_dot(c, shear->y));
  const float weight_a = VB_PRODUCT(x.z, y.y) - VB_PRODUCT(y.z, x.y);
  const float weight_b = VB_PRODUCT(x.x, y.z) - VB_PRODUCT(y.x, x.z);
  const float weight_c = VB_PRODUCT(x.y, y.x) - VB_PRODUCT(y.y, x.x);
  if (smaller(weight_a, smaller(weight_b, weight_c)) < 0.0F &&
      larger(weight_a, larger(weight_b, weight_c)) > 0.0F)
    return false;
  const float weight_sum = weight_a + weight_b + weight_c;
  // The distance comes from the plane, since a long thin triangle's barycentrics are too coarse.
  const Vec3 first_edge = load_vec3(leaf->corners[1]) - load_vec3(leaf->corners[0]);
  const Vec3 normal = cross(first_edge, load_vec3(leaf->corners[2]) - load_vec3(leaf->corners[1]));
  const float distance = unfused_dot(a, normal) / unfused_dot(ray->direction, normal);
  if (weight_sum == 0.0F || !(distance >= ray->start && distance <= hit->distance)) return false;
  if (distance == hit->distance && leaf->triangle > hit->triangle) return false;
  if (bvhs->has_masks != 0 && !matches_mask(&bvhs->surfaces[leaf->surface], ray->mask))
    return false;
  const Hit closer = {leaf->triangle, distance, weight_b / weight_sum, weight_c / weight_sum};
  *hit = closer;
  return true;
}

VB_FUNCTION Vec4 splat(float x) { return vec4(x, x, x, x); }
VB_FUNCTION float safe_inverse(float x) { return 1.0F / (magnitude(x) > 1e-18F ? x : 1e-18F); }

typedef struct StackEntry {
  uint child;
  float distance;
} StackEntry;

// Keeps the nearer of `child` and `next` in `next`, and pushes the other on the stack.
VB_FUNCTION void push_child(uint child, float enter, float leave, StackEntry* next,
                            StackEntry* stack, uint* depth) {
  if (enter > leave) return;
  StackEntry visit = {child, enter};
  if (enter < next->distance) {
    const StackEntry further = *next;
    *next = visit;
    visit = further;
  }
  if (visit.child != VB_NONE) stack[(*depth)++] = visit;
}

VB_FUNCTION Hit traverse_bvh(const struct Bvhs* bvhs, uint root, Ray ray, bool any,
                             TraversalSteps* steps) {
  const Shear shear = shear_of(ray.direction);
  const Vec3 inverse = vec3(safe_inverse(ray.direction.x), safe_inverse(ray.direction.y),
                            safe_inverse(ray.direction.z));
  const uint near_x = inverse.x < 0.0F ? 1 : 0;
  const uint near_y = inverse.y < 0.0F ? 3 : 2;
  const uint near_z = inverse.z < 0.0F ? 5 : 4;
  const Vec4 from_x = splat(-ray.origin.x);
  const Vec4 from_y = splat(-ray.origin.y);
  const Vec4 from_z = splat(-ray.origin.z);
  Hit hit = {VB_NONE, ray.end, 0.0F, 0.0F};
  StackEntry stack[VB_STACK_SIZE];
  uint depth = 0;
  uint current = root;
  while (true) {
    while ((current & VB_LEAF) == 0) {
      ++steps->nodes;
      VB_GLOBAL const WideNode* node = &bvhs->nodes[current];
      const Vec4 enter = max4(max4((node->planes[near_x] + from_x) * inverse.x,
                                   (node->planes[near_y] + from_y) * inverse.y),
                              max4((node->planes[near_z] + from_z) * inverse.z, splat(ray.start)));
      // The exit distances are padded a little, to allow for rounding.
      const Vec4 leave =
          min4(min4((node->planes[near_x ^ 1] + from_x) * inverse.x,
                    (node->planes[near_y ^ 1] + from_y) * inverse.y),
               min4((node->planes[near_z ^ 1] + from_z) * inverse.z, splat(hit.distance))) *
          1.000001F;
      StackEntry next = {VB_NONE, 2.0F * VB_FAR};
      push_child(node->children[0], enter.x, leave.x, &next, stack, &depth);
      push_child(node->children[1], enter.y, leave.y, &next, stack, &depth);
      push_child(node->children[2], enter.z, leave.z, &next, stack, &depth);
      push_child(node->children[3], enter.w, leave.w, &next, stack, &depth);
      current = next.child;
    }
    if (current != VB_NONE) {
      VB_GLOBAL const LeafTriangle* leaf = &bvhs->triangles[(current & ~VB_LEAF) >> 3];
      for (uint i = 0; i < (current & 7U); ++i) {
        ++steps->triangles;
        if (intersect_triangle(bvhs, &leaf[i], &ray, &shear, &hit) && any) return hit;
      }
    }
    do {
      if (depth == 0) return hit;
    } while (stack[--depth].distance > hit.distance * 1.000001F);
    current = stack[depth].child;
  }
}

// Not inlined: the transport traces rays from many places.
VB_DEVICE VB_NOT_INLINED Hit trace_ray(const struct Bvhs* bvhs, uint casting, const Ray* ray,
                                       bool any) {
  TraversalSteps unused = {0, 0};
  return traverse_bvh(bvhs, casting, *ray, any, &unused);
}

VB_DEVICE Hit closest_hit(const struct Bvhs* bvhs, uint casting, const Ray* ray) {
  return trace_ray(bvhs, casting, ray, false);
}

VB_DEVICE bool any_hit(const struct Bvhs* bvhs, uint casting, const Ray* ray) {
  return trace_ray(bvhs, casting, ray, true).triangle != VB_NONE;
}

VB_END_KERNEL

#ifndef __CUDACC__
#pragma OPENCL FP_CONTRACT ON
#endif

#endif
