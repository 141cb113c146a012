// A BVH as Embree's builder leaves it, for callers to pack into their own layouts.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

// A leaf has items, and any other node has children and their bounds.
struct GenericNode {
  std::span<uint32_t> items;  // the primIDs of the boxes
  std::span<const GenericNode*> children;
  std::span<RTCBounds> bounds;

  bool is_leaf() const { return children.empty(); }
};

struct BvhShape {
  uint32_t width = 0;
  uint32_t max_leaf_size = 0;
  uint32_t sah_block_size = 1;  // the SAH prices a leaf's items in groups of this many
  uint32_t max_depth = 0;
};

// Bounds what a box's item has on each side of a plane across `axis`.
using SplitItem = std::function<std::array<RTCBounds, 2>(const RTCBuildPrimitive& box,
                                                         uint32_t axis, float place)>;

class GenericBvh {
 public:
  // `boxes` must not be empty, and is changed. With `split`, an item may lie in several leaves.
  GenericBvh(std::vector<RTCBuildPrimitive>& boxes, const BvhShape& shape, int threads,
             SplitItem split = {});
  GenericBvh(const GenericBvh&) = delete;
  GenericBvh& operator=(const GenericBvh&) = delete;

  // A node whose one child is the whole tree.
  const GenericNode& top() const { return top_; }

  // The highest node that is no leaf.
  const GenericNode& root() const { return whole_->is_leaf() ? top_ : *whole_; }

 private:
  EmbreeDevice device_;
  std::unique_ptr<RTCBVHTy, Releaser<rtcReleaseBVH>> builder_;
  const GenericNode* whole_ = nullptr;
  RTCBounds bounds_;
  GenericNode top_{{}, {&whole_, 1}, {&bounds_, 1}};
};

}  // namespace vbake::kernel
