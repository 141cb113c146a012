#include "kernels/bvh/generic_bvh.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace vbake::kernel {
namespace {

template <class T>
std::span<T> allocate(RTCThreadLocalAllocator allocator, size_t count) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  return {static_cast<T*>(rtcThreadLocalAlloc(allocator, count * sizeof(T), alignof(T))), count};
}

GenericNode* store_node(RTCThreadLocalAllocator allocator, const GenericNode& node) {
  return std::construct_at(allocate<GenericNode>(allocator, 1).data(), node);
}

RTCBounds bound_boxes(std::span<const RTCBuildPrimitive> boxes) {
  RTCBounds all{HUGE_VALF, HUGE_VALF, HUGE_VALF, 0, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF, 0};
  for (const RTCBuildPrimitive& box : boxes) {
    all = {std::min(all.lower_x, box.lower_x), std::min(all.lower_y, box.lower_y),
           std::min(all.lower_z, box.lower_z), 0,
           std::max(all.upper_x, box.upper_x), std::max(all.upper_y, box.upper_y),
           std::max(all.upper_z, box.upper_z), 0};
  }
  return all;
}

}  // namespace

GenericBvh::GenericBvh(std::vector<RTCBuildPrimitive>& boxes, const BvhShape& shape, int threads,
                       SplitItem split)
    : device_(make_embree_device(fmt::format("threads={}", threads))),
      builder_(rtcNewBVH(device_.get())),
      bounds_(bound_boxes(boxes)) {
  RTCBuildArguments call = rtcDefaultBuildArguments();
  call.bvh = builder_.get();
  call.maxBranchingFactor = shape.width;
  call.maxDepth = shape.max_depth;
  call.maxLeafSize = shape.max_leaf_size;
  call.minLeafSize = call.sahBlockSize = shape.sah_block_size;
  call.primitiveCount = boxes.size();
  if (split) {
    boxes.resize(2 * boxes.size());
    call.buildQuality = RTC_BUILD_QUALITY_HIGH;
    call.userPtr = &split;
    call.splitPrimitive = [](const RTCBuildPrimitive* box, uint32_t axis, float place,
                             RTCBounds* below, RTCBounds* above, void* own) {
      const auto sides = (*static_cast<SplitItem*>(own))(*box, axis, place);
      *below = sides[0];
      *above = sides[1];
    };
  }
  call.primitives = boxes.data();
  call.primitiveArrayCapacity = boxes.size();
  call.createNode = [](RTCThreadLocalAllocator allocator, uint32_t count, void*) -> void* {
    return store_node(allocator, {{},
                                  allocate<const GenericNode*>(allocator, count),
                                  allocate<RTCBounds>(allocator, count)});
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
    const std::span items = allocate<uint32_t>(allocator, count);
    for (size_t i = 0; i < count; ++i) items[i] = inside[i].primID;
    return store_node(allocator, {items, {}, {}});
  };
  whole_ = static_cast<const GenericNode*>(rtcBuildBVH(&call));
  check(device_.get());
}

}  // namespace vbake::kernel
