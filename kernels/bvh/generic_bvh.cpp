#include "kernels/bvh/generic_bvh.h"

#include <cstddef>

namespace vbake::kernel {
namespace {

DraftNode* new_draft(RTCThreadLocalAllocator allocator, size_t count) {
  auto* node =
      new (rtcThreadLocalAlloc(allocator, sizeof(DraftNode), alignof(DraftNode))) DraftNode;
  node->count = static_cast<uint32_t>(count);
  return node;
}

}  // namespace

DraftTree::DraftTree(std::vector<RTCBuildPrimitive>& boxes, const DraftShape& shape, int threads)
    : device_(make_embree_device(fmt::format("threads={}", threads))),
      builder_(rtcNewBVH(device_.get())) {
  RTCBuildArguments call = rtcDefaultBuildArguments();
  call.bvh = builder_.get();
  call.maxBranchingFactor = shape.width;
  call.maxDepth = shape.most_depth;
  call.maxLeafSize = shape.largest_leaf;
  call.minLeafSize = call.sahBlockSize = shape.leaf_step;
  call.primitives = boxes.data();
  call.primitiveCount = call.primitiveArrayCapacity = boxes.size();
  call.createNode = [](RTCThreadLocalAllocator allocator, uint32_t count, void*) -> void* {
    return new_draft(allocator, count);
  };
  call.setNodeChildren = [](void* node, void** children, uint32_t count, void*) {
    for (uint32_t i = 0; i < count; ++i)
      static_cast<DraftNode*>(node)->children[i] = static_cast<DraftNode*>(children[i]);
  };
  call.setNodeBounds = [](void* node, const RTCBounds** bounds, uint32_t count, void*) {
    for (uint32_t i = 0; i < count; ++i) static_cast<DraftNode*>(node)->bounds[i] = *bounds[i];
  };
  call.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* inside,
                       size_t count, void*) -> void* {
    DraftNode* leaf = new_draft(allocator, count);
    leaf->leaf = true;
    for (size_t i = 0; i < count; ++i) leaf->items[i] = inside[i].primID;
    return leaf;
  };
  root_ = static_cast<const DraftNode*>(rtcBuildBVH(&call));
  check(device_.get());
}

}  // namespace vbake::kernel
