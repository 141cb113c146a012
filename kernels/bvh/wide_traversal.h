// A GPU's traversal of the tree in wide_records.h, one ray to a thread.
#ifndef VBAKE_KERNELS_BVH_WIDE_TRAVERSAL_H
#define VBAKE_KERNELS_BVH_WIDE_TRAVERSAL_H

#include "kernels/bvh/wide_triangle.h"

#define VB_EACH_BYTE 0x01010101U
#define VB_EXIT_PADDING 1.000001F  // allows for the rounding of a box's distances

VB_BEGIN_KERNEL

// Four children at a time. hits_of_four shifts each byte of `bits` by that of `shifts`, and joins
// those of the children that the ray enters. The boxes are padded, so fusing changes no hit.
#ifdef __CUDACC__
VB_FUNCTION Vec4 max4(Vec4 a, Vec4 b) {
  return vec4(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z), fmaxf(a.w, b.w));
}
VB_FUNCTION Vec4 min4(Vec4 a, Vec4 b) {
  return vec4(fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z), fminf(a.w, b.w));
}
VB_FUNCTION uint byte_of(uint word, uint index) { return word >> 8 * index & 255U; }
VB_FUNCTION Vec4 distances_to(uint planes, float step, float first) {
  return vec4(
      fmaf((float)byte_of(planes, 0), step, first), fmaf((float)byte_of(planes, 1), step, first),
      fmaf((float)byte_of(planes, 2), step, first), fmaf((float)byte_of(planes, 3), step, first));
}
VB_FUNCTION uint hits_of_four(uint bits, uint shifts, Vec4 enter, Vec4 leave) {
  return (enter.x <= leave.x ? byte_of(bits, 0) << byte_of(shifts, 0) : 0) |
         (enter.y <= leave.y ? byte_of(bits, 1) << byte_of(shifts, 1) : 0) |
         (enter.z <= leave.z ? byte_of(bits, 2) << byte_of(shifts, 2) : 0) |
         (enter.w <= leave.w ? byte_of(bits, 3) << byte_of(shifts, 3) : 0);
}
#else
VB_FUNCTION Vec4 max4(Vec4 a, Vec4 b) { return a > b ? a : b; }
VB_FUNCTION Vec4 min4(Vec4 a, Vec4 b) { return a < b ? a : b; }
VB_FUNCTION uint4 bytes_of(uint word) { return convert_uint4(as_uchar4(word)); }
VB_FUNCTION Vec4 distances_to(uint planes, float step, float first) {
#pragma OPENCL FP_CONTRACT ON
  return convert_float4(as_uchar4(planes)) * step + first;
}
VB_FUNCTION uint hits_of_four(uint bits, uint shifts, Vec4 enter, Vec4 leave) {
  const uint4 hits = bytes_of(bits) << bytes_of(shifts) & as_uint4(enter <= leave);
  return hits.x | hits.y | hits.z | hits.w;
}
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

// Children of one node that are still to be visited: their bits among the hits, the nearest being
// the highest. The low byte has a bit for each child that is a node.
typedef struct NodeGroup {
  uint first_child;
  uint hits;
} NodeGroup;

VB_FUNCTION float safe_inverse(float x) { return 1.0F / (magnitude(x) > 1e-18F ? x : 1e-18F); }

// Narrows the distances at which a ray is inside four children, by their planes across one axis.
VB_FUNCTION void clip_to_slabs(const WideNode* node, uint four, uint axis, float origin,
                               float inverse, Vec4* enter, Vec4* leave) {
  const float step = float_of_bits((node->steps_and_nodes >> 8 * axis & 255U) << 23) * inverse;
  const float first = (node->origin[axis] - origin) * inverse;
  const uint low = node->low[axis][four];
  const uint high = node->high[axis][four];
  *enter = max4(*enter, distances_to(inverse < 0.0F ? high : low, step, first));
  *leave = min4(*leave, distances_to(inverse < 0.0F ? low : high, step, first));
}

// `rising` has a bit for each axis along which the ray rises.
VB_FUNCTION uint intersect_four(const WideNode* node, uint four, const Ray* ray, Vec3 inverse,
                                uint rising, float end) {
  Vec4 enter = splat(ray->start);
  Vec4 leave = splat(end);
  clip_to_slabs(node, four, 0, ray->origin.x, inverse.x, &enter, &leave);
  clip_to_slabs(node, four, 1, ray->origin.y, inverse.y, &enter, &leave);
  clip_to_slabs(node, four, 2, ray->origin.z, inverse.z, &enter, &leave);
  const uint tags = node->tags[four];
  const uint are_nodes = tags >> 4 & tags >> 3 & VB_EACH_BYTE;  // their bits are from 24 on
  return hits_of_four(tags >> VB_TAG_BITS & 7U * VB_EACH_BYTE,
                      (tags ^ are_nodes * rising) & 31U * VB_EACH_BYTE, enter,
                      leave * VB_EXIT_PADDING);
}

VB_FUNCTION Hit traverse_bvh(const struct Bvhs* bvhs, uint root, Ray ray, bool any,
                             TraversalSteps* steps) {
  const TurnedRay turned = turn_ray(&ray);
  const Vec3 inverse = vec3(safe_inverse(ray.direction.x), safe_inverse(ray.direction.y),
                            safe_inverse(ray.direction.z));
  const uint rising =
      (inverse.x < 0.0F ? 0U : 1U) | (inverse.y < 0.0F ? 0U : 2U) | (inverse.z < 0.0F ? 0U : 4U);
  const uint triangle_bits = (1U << VB_FIRST_NODE_BIT) - 1U;
  Hit hit = {VB_NONE, ray.end, 0.0F, 0.0F};
  NodeGroup stack[VB_MAX_TREE_DEPTH];
  uint depth = 0;
  NodeGroup group = {root, 1U << VB_FIRST_NODE_BIT};
  while (true) {
    const uint nearest = highest_bit(group.hits);
    group.hits ^= 1U << nearest;
    if (group.hits > triangle_bits) stack[depth++] = group;
    const uint place = (nearest - VB_FIRST_NODE_BIT) ^ rising;
    const WideNode node =
        bvhs->nodes[group.first_child + count_bits(group.hits & ((1U << place) - 1U))];
    const uint hits = intersect_four(&node, 0, &ray, inverse, rising, hit.distance) |
                      intersect_four(&node, 1, &ray, inverse, rising, hit.distance);
    ++steps->nodes;
    group.first_child = node.first_child;
    group.hits = (hits & ~triangle_bits) | node.steps_and_nodes >> 24;

    for (uint left = hits & triangle_bits; left != 0; left &= left - 1U) {
      VB_GLOBAL const LeafTriangle* leaf =
          &bvhs->triangles[node.first_triangle + highest_bit(left & (0U - left))];
      ++steps->triangles;
      Hit closer;
      if (!intersect_triangle(leaf, &turned, ray.start, &hit, &closer) ||
          (bvhs->has_masks != 0 && !matches_mask(&bvhs->surfaces[leaf->surface], ray.mask)))
        continue;
      hit = closer;
      if (any) return hit;
    }
    if (group.hits > triangle_bits) continue;
    if (depth == 0) return hit;
    group = stack[--depth];
  }
}

VB_END_KERNEL

#endif
