// A BVH as Embree's builder leaves it, for callers to pack into their own layouts.
#pragma once

#include <array>
#include <vector>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

inline constexpr uint32_t kMaxBvhWidth = 8;

struct GenericNode {
  uint32_t count = 0;
  bool leaf = false;
  std::array<uint32_t, kMaxBvhWidth> items{};  // the primIDs of a leaf's boxes
  std::array<const GenericNode*, kMaxBvhWidth> children{};
  std::array<RTCBounds, kMaxBvhWidth> bounds{};
};

struct BvhShape {
  uint32_t width = 0;
  uint32_t max_leaf_size = 0;
  uint32_t sah_block_size = 1;  // the SAH prices a leaf's items in groups of this many
  uint32_t max_depth = 0;
};

class GenericBvh {
 public:
  // `boxes` must not be empty, and is reordered.
  GenericBvh(std::vector<RTCBuildPrimitive>& boxes, const BvhShape& shape, int threads);

  const GenericNode& root() const { return *root_; }

 private:
  EmbreeDevice device_;
  std::unique_ptr<RTCBVHTy, Releaser<rtcReleaseBVH>> builder_;
  const GenericNode* root_ = nullptr;
};

}  // namespace vbake::kernel
