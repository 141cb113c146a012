// What the host and the entry points of a GPU pass to each other.
#ifndef VBAKE_KERNELS_GPU_RECORDS_H
#define VBAKE_KERNELS_GPU_RECORDS_H

#include "kernels/transport/records.h"

#define VB_GROUP_SIZE 64
#define VB_CHORE_SAMPLES 16U  // few, so that the threads of a group finish together
#define VB_CHORE_POINTS 32U
#define VB_STACK_SIZE 96U

// A child is a node's index, or this bit with its first triangle times 8 and its count.
#define VB_LEAF 0x80000000U

// A sheet holds one chore's or one patch's sums, as Vec4: three moments, an Overlap, the drift, and
// then the sums of each depth.
#define VB_SHEET_OVERLAP 3U
#define VB_SHEET_DRIFT 7U

VB_BEGIN_KERNEL

// The boxes of four children, one in each component. An unused one is empty.
typedef struct WideNode {
  Vec4 planes[6];  // low x, high x, low y, and so on
  uint children[4];
  uint unused[4];
} WideNode;

// In the order of the leaves, with its corners beside it.
typedef struct LeafTriangle {
  float corners[3][3];
  uint triangle;
  uint surface;
  uint unused;
} LeafTriangle;

// One thread's samples of a patch.
typedef struct Chore {
  uint patch;
  uint seed;
  uint first;
  uint count;
  uint first_point;  // for the surface fit: a bit for each point from this one that was kept
  uint kept;
} Chore;

typedef struct ChoreResult {
  uint rays;
  uint first_link;
  uint links;
  uint kept;
} ChoreResult;

typedef struct DeepLink {
  Link link;
  uint depth;
} DeepLink;

// A run of things that belong to one owner.
typedef struct Span {
  uint owner;
  uint first;
  uint count;
} Span;

// A corner of a sheet that adds to a site.
typedef struct Share {
  uint sheet;
  uint corner;
  float scale;
} Share;

// For checking the traversal and counting its steps.
typedef struct ProbeRay {
  float origin[3];
  float direction[3];
  uint triangle;  // these are filled in
  float distance;
  uint blocked;
  uint node_visits;
  uint triangle_tests;
} ProbeRay;

VB_END_KERNEL

#endif
