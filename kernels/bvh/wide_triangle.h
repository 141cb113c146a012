// A GPU's triangle test: the watertight one of Woop, Benthin and Wald 2013. It rounds each step as
// test_leaf does on a CPU with AVX2, so that both find the same hit for the same ray.
#ifndef VBAKE_KERNELS_BVH_WIDE_TRIANGLE_H
#define VBAKE_KERNELS_BVH_WIDE_TRIANGLE_H

#include "kernels/bvh/wide_records.h"
#include "kernels/transport/traversal.h"

VB_BEGIN_KERNEL

// A ray with the axes turned, so that it runs most nearly along the last one.
typedef struct TurnedRay {
  uint last_axis;
  Vec3 origin;
  Vec3 direction;
  float shear_x, shear_y;
} TurnedRay;

VB_FUNCTION Vec3 turn_axes(Vec3 v, uint last_axis) {
  return choose(last_axis == 0, vec3(v.y, v.z, v.x),
                choose(last_axis == 1, vec3(v.z, v.x, v.y), v));
}

VB_FUNCTION TurnedRay turn_ray(const Ray* ray) {
  const float y = magnitude(ray->direction.y);
  const float z = magnitude(ray->direction.z);
  const uint last_axis = magnitude(ray->direction.x) > larger(y, z) ? 0 : (y > z ? 1 : 2);
  const Vec3 d = turn_axes(ray->direction, last_axis);
  const TurnedRay turned = {last_axis, turn_axes(ray->origin, last_axis), d, d.x / d.z, d.y / d.z};
  return turned;
}

VB_FUNCTION float fused_dot(Vec3 a, Vec3 b) {
  return multiply_add(a.z, b.z, multiply_add(a.y, b.y, a.x * b.x));
}

VB_FUNCTION Vec3 shear_corners(Vec3 across, Vec3 along, float shear) {
  return vec3(multiply_add(-shear, along.x, across.x), multiply_add(-shear, along.y, across.y),
              multiply_add(-shear, along.z, across.z));
}

// Returns whether the ray hits it between `start` and `hit`, and then gives that in `closer`. Among
// hits at one distance the lowest triangle index wins, so the BVH's shape changes no bit.
VB_FUNCTION bool intersect_triangle(VB_GLOBAL const LeafTriangle* leaf, const TurnedRay* ray,
                                    float start, const Hit* hit, Hit* closer) {
  const Vec4 first = leaf->axes[ray->last_axis == 2 ? 0 : ray->last_axis + 1];
  const Vec4 second = leaf->axes[ray->last_axis == 0 ? 2 : ray->last_axis - 1];
  const Vec4 last = leaf->axes[ray->last_axis];
  const Vec3 xs = rgb_of(first) - grey(ray->origin.x);
  const Vec3 ys = rgb_of(second) - grey(ray->origin.y);
  const Vec3 zs = rgb_of(last) - grey(ray->origin.z);
  const Vec3 x = shear_corners(xs, zs, ray->shear_x);
  const Vec3 y = shear_corners(ys, zs, ray->shear_y);
  // Two triangles must round their shared edge alike, so these products are not fused.
  const float weight_a = x.z * y.y - y.z * x.y;
  const float weight_b = x.x * y.z - y.x * x.z;
  const float weight_c = x.y * y.x - y.y * x.x;
  if (smaller(weight_a, smaller(weight_b, weight_c)) < 0.0F &&
      larger(weight_a, larger(weight_b, weight_c)) > 0.0F)
    return false;
  const float weight_sum = weight_a + weight_b + weight_c;
  // The distance comes from the plane, since a long thin triangle's barycentrics are too coarse.
  const Vec3 normal = vec3(first.w, second.w, last.w);
  const float distance =
      fused_dot(vec3(xs.x, ys.x, zs.x), normal) / fused_dot(ray->direction, normal);
  if (weight_sum == 0.0F || !(distance >= start && distance <= hit->distance)) return false;
  if (distance == hit->distance && leaf->triangle > hit->triangle) return false;
  const float scale = 1.0F / weight_sum;
  const Hit found = {leaf->triangle, distance, weight_b * scale, weight_c * scale};
  *closer = found;
  return true;
}

VB_END_KERNEL

#endif
