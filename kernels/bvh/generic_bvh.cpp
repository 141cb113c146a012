#include "kernels/bvh/generic_bvh.h"

#include <cstddef>

namespace vbake::kernel {
namespace {

GenericNode* new_generic_node(RTCThreadLocalAllocator allocator, size_t count) {
  auto* node =
      new (rtcThreadLocalAlloc(allocator, sizeof(GenericNode), alignof(GenericNode))) GenericNode;
  node->count = static_cast<uint32_t>(count);
  return node;
}

}  // namespace

GenericBvh::GenericBvh(std::vector<RTCBuildPrimitive>& boxes, const BvhShape& shape, int threads)
    : device_(make_embree_device(fmt::format("threads={}", threads))),
      builder_(rtcNewBVH(device_.get())) {
  RTCBuildArguments call = rtcDefaultBuildArguments();
  call.bvh = builder_.get();
  call.maxBranchingFactor = shape.width;
  call.maxDepth = shape.max_depth;
  call.maxLeafSize = shape.max_leaf_size;
  call.minLeafSize = call.sahBlockSize = shape.sah_block_size;
  call.primitives = boxes.data();
  call.primitiveCount = call.primitiveArrayCapacity = boxes.size();
  call.createNode = [](RTCThreadLocalAllocator allocator, uint32_t count, void*) -> void* {
    return new_generic_node(allocator, count);
  };
  call.setNodeChildren = [](void* node, void** children, uint32_t count, void*) {
    for (uint32_t i = 0; i < count; ++i)
      static_cast<GenericNode*>(node)->children[i] = static_cast<GenericNode*>(children[i]);
  };
  call.setNodeBounds = [](void* node, const RTCBounds** bounds, uint32_t count, void*) {
    for (uint32_t i = 0; i < count; ++i) static_cast<GenericNode*>(node)->bounds[i] = *bounds[i];
  };
  call.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* inside,
                       size_t count, void*) -> void* {
    GenericNode* leaf = new_generic_node(allocator, count);
    leaf->leaf = true;
    for (size_t i = 0; i < count; ++i) leaf->items[i] = inside[i].primID;
    return leaf;
  };
  root_ = static_cast<const GenericNode*>(rtcBuildBVH(&call));
  check(device_.get());
}

}  // namespace vbake::kernel
