// The BVH of the interleaved traversal. One vector holds a field of all of a node's children, or of
// all of a leaf's triangles.
#pragma once

#include <limits>
#include <vector>

#include "kernels/bvh/tracer.h"

namespace vbake::kernel {

// Covers the rounding of the box and triangle tests, as a share of the largest coordinate. Boxes
// are padded for their own coordinates, and rays for their origins'.
inline constexpr float kBoxPadding = 0x1p-21F;

inline constexpr size_t kLeafWidth = 8;  // 16 is slower, even with AVX-512
inline constexpr uint kOrderBits = 4;

// A child is a node's index, or the complement of a leaf's.
using TreeChild = int32_t;
inline constexpr TreeChild kNoChild = std::numeric_limits<TreeChild>::min();

template <size_t kWidth>
struct alignas(64) SimdNode {
  float planes[3][2][kWidth];  // by axis, then low and high; an unused child's box is empty
  TreeChild children[kWidth];
  // The children from far to near, with kOrderBits for each octant of a ray's direction.
  uint order[kWidth];
};

// Triangles in the order of their indices. The last one fills the lanes that are left.
struct alignas(32) SimdLeaf {
  struct Axis {
    float corners[3][kLeafWidth];
    float normal[kLeafWidth];
  };
  Axis axes[3];
  uint triangles[kLeafWidth];
};

template <size_t kWidth>
struct SimdTree {
  SimdTree(const Geometry& geometry, Casting casting, const TreeOptions& options);

  std::unique_ptr<SimdNode<kWidth>[]> nodes;  // the root is first
  std::unique_ptr<SimdLeaf[]> leaves;
  size_t most_pending = 0;  // the most children that can wait on any ray's stack
  MaskTable masks;
};

}  // namespace vbake::kernel
