// A tree of boxes as Embree's builder leaves it, for others to pack into their own layouts.
#pragma once

#include <array>
#include <vector>

#include "kernels/bvh/embree.h"

namespace vbake::kernel {

inline constexpr uint32_t kWidestDraft = 8;

struct DraftNode {
  uint32_t count = 0;
  bool leaf = false;
  std::array<uint32_t, kWidestDraft> items{};  // a leaf's, by primID
  std::array<const DraftNode*, kWidestDraft> children{};
  std::array<RTCBounds, kWidestDraft> bounds{};
};

struct DraftShape {
  uint32_t width = 0;
  uint32_t largest_leaf = 0;
  uint32_t leaf_step = 1;  // so many items cost as much as one
  uint32_t most_depth = 0;
};

class DraftTree {
 public:
  // There must be some boxes, and they are reordered.
  DraftTree(std::vector<RTCBuildPrimitive>& boxes, const DraftShape& shape, int threads);

  const DraftNode& root() const { return *root_; }

 private:
  EmbreeDevice device_;
  std::unique_ptr<RTCBVHTy, Releaser<rtcReleaseBVH>> builder_;
  const DraftNode* root_ = nullptr;
};

}  // namespace vbake::kernel
