// The BVH that a GPU traverses: 8 children a node, with their boxes in bytes. After Ylitie, Karras
// and Laine 2017, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs".
#ifndef VBAKE_KERNELS_BVH_WIDE_RECORDS_H
#define VBAKE_KERNELS_BVH_WIDE_RECORDS_H

#include "kernels/transport/portable.h"

#define VB_MAX_TREE_DEPTH 32U  // a ray's stack needs one entry for each level
#define VB_MAX_LEAF_SIZE 3U

// A ray's hits in a node are one word. The bits below this are for the triangles of its leaves, and
// the rest are for its children that are nodes.
#define VB_FIRST_NODE_BIT 24U
#define VB_TAG_BITS 5U

VB_BEGIN_KERNEL

// Each pair of words has a byte for each child. A child's place says where it lies: bit `axis` is
// set for the high side of that axis. So a ray's signs give the order to visit them in.
typedef struct __attribute__((aligned(16))) WideNode {
  float origin[3];  // of the grid that the boxes lie on
  // Three bytes with the exponent of the grid's step on each axis, as a float has it. The last
  // byte has a bit for each child that is a node.
  uint steps_and_nodes;
  uint first_child;     // those that are nodes lie side by side, in the order of their places
  uint first_triangle;  // and so do the triangles of all the leaves
  // The low VB_TAG_BITS name the child's first bit among the hits, and the others are its bits from
  // there on. Zero for an unused place.
  uint tags[2];
  uint low[3][2];
  uint high[3][2];
} WideNode;

// A leaf's triangle, with a copy of its corners so that a ray test needs no other memory.
typedef struct LeafTriangle {
  Vec4 axes[3];  // each has the three corners' coordinates on that axis, and the normal's
  uint triangle;
  uint surface;
  uint unused[2];
} LeafTriangle;

VB_END_KERNEL

#endif
