// A GPU's triangle test: the watertight one of Woop, Benthin and Wald 2013.
#ifndef VBAKE_KERNELS_BVH_WIDE_TRIANGLE_H
#define VBAKE_KERNELS_BVH_WIDE_TRIANGLE_H

#include "kernels/bvh/wide_records.h"
#include "kernels/transport/traversal.h"

// Two triangles must round their shared edge alike, so no product there may be fused with a sum.
#ifdef __CUDACC__
#define VB_PRODUCT(a, b) __fmul_rn(a, b)
#else
#pragma OPENCL FP_CONTRACT OFF
#define VB_PRODUCT(a, b) ((a) * (b))
#endif

VB_BEGIN_KERNEL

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

// Returns whether the ray hits it before `hit`, and then gives that in `closer`. Among hits at one
// distance the lowest triangle index wins, so the BVH's shape changes no bit.
VB_FUNCTION bool intersect_triangle(VB_GLOBAL const LeafTriangle* leaf, const Ray* ray,
                                    const Shear* shear, const Hit* hit, Hit* closer) {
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
  const Hit found = {leaf->triangle, distance, weight_b / weight_sum, weight_c / weight_sum};
  *closer = found;
  return true;
}

VB_END_KERNEL

#ifndef __CUDACC__
#pragma OPENCL FP_CONTRACT ON
#endif

#endif
