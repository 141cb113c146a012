// A tree of boxes as Embree's builder leaves it, for others to pack into their own layouts.
#pragma once

#include <array>
#include <vector>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

inline constexpr uint32_t kMaxBvhWidth = 8;

struct GenericNode {
  uint32_t count = 0;
  bool leaf = false;
  std::array<uint32_t, kMaxBvhWidth> items{};  // a leaf's, by primID
  std::array<const GenericNode*, kMaxBvhWidth> children{};
  std::array<RTCBounds, kMaxBvhWidth> bounds{};
};

struct BvhShape {
  uint32_t width = 0;
  uint32_t largest_leaf = 0;
  uint32_t leaf_step = 1;  // so many items cost as much as one
  uint32_t most_depth = 0;
};

class GenericBvh {
 public:
  // There must be some boxes, and they are reordered.
  GenericBvh(std::vector<RTCBuildPrimitive>& boxes, const BvhShape& shape, int threads);

  const GenericNode& root() const { return *root_; }

 private:
  EmbreeDevice device_;
  std::unique_ptr<RTCBVHTy, Releaser<rtcReleaseBVH>> builder_;
  const GenericNode* root_ = nullptr;
};

}  // namespace vbake::kernel
