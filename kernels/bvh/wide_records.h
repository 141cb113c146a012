// The layout of the BVH that a GPU traverses, shared by its builder and the kernels.
#ifndef VBAKE_KERNELS_BVH_WIDE_RECORDS_H
#define VBAKE_KERNELS_BVH_WIDE_RECORDS_H

#include "kernels/transport/portable.h"

#define VB_STACK_SIZE 96U

// A child is a node's index or, with this bit, a leaf: its first triangle times 8, plus its count.
#define VB_LEAF 0x80000000U

VB_BEGIN_KERNEL

// The boxes of four children, one in each component. An unused child's box is empty.
typedef struct WideNode {
  Vec4 planes[6];  // low x, high x, low y, and so on
  uint children[4];
  uint unused[4];
} WideNode;

// A leaf's triangle, with a copy of its corners so that a ray test needs no other memory.
typedef struct LeafTriangle {
  float corners[3][3];
  uint triangle;
  uint surface;
  uint unused;
} LeafTriangle;

VB_END_KERNEL

#endif
