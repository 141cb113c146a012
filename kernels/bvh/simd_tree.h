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

// A child is a node's index, with kHasTurnedBoxes if it has those, or the complement of a leaf's.
using TreeChild = int32_t;
inline constexpr TreeChild kNoChild = std::numeric_limits<TreeChild>::min();
inline constexpr TreeChild kHasTurnedBoxes = 1 << 30;

template <size_t kWidth>
struct alignas(64) SimdNode {
  float planes[3][2][kWidth];  // by axis, then low and high; an unused child's box is empty
  TreeChild children[kWidth];
  // The children from far to near, with kOrderBits for each octant of a ray's direction.
  uint order[kWidth];
};

// A second box for each child of a node, turned to lie along its triangles. Without these, the
// upright boxes of a fan of slivers all overlap, and each ray tests every one.
template <size_t kWidth>
struct alignas(64) TurnedBoxes {
  float axes[3][3][kWidth];  // by the world's axis, then by the box's
  float low[3][kWidth];
  float high[3][kWidth];
};

// As kBoxPadding. Turning a ray rounds it several times more.
inline constexpr float kTurnedBoxPadding = 4 * kBoxPadding;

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
  SimdTree(const Geometry& geometry, const StoredTree& stored, int threads);

  StoredTree store() const;

  TreeChild child_for(TreeChild node) const {
    return turned_boxes[static_cast<size_t>(node)] ? node | kHasTurnedBoxes : node;
  }
  TreeChild root() const { return child_for(0); }

  std::unique_ptr<SimdNode<kWidth>[]> nodes;                       // level by level, from the root
  std::vector<std::unique_ptr<TurnedBoxes<kWidth>>> turned_boxes;  // by node; most are null
  std::unique_ptr<SimdLeaf[]> leaves;
  size_t leaf_count = 0;
  size_t most_pending = 0;  // the most children that can wait on any ray's stack
  MaskTable masks;
};

}  // namespace vbake::kernel
