// Occluders as the rasteriser reads them: an 8-wide BVH whose leaves are packets of eight
// triangles. Each array has one lane per box or triangle.
#pragma once

#include <cstdint>
#include <vector>

namespace vbake::raster {

inline constexpr uint32_t kPacket = 8;
inline constexpr uint32_t kMaxTreeDepth = 48;
inline constexpr uint32_t kLeafBit = 1U << 31;

struct alignas(32) BoxPacket {
  float low[3][kPacket];
  float high[3][kPacket];
};

struct alignas(32) TrianglePacket {
  float corners[3][3][kPacket];  // by corner and axis
};

struct OccluderNode {
  BoxPacket boxes;
  // A child is a node's index, or for a leaf kLeafBit | (packet * 8 + triangle count - 1).
  uint32_t children[kPacket];
  uint32_t count;
};

struct OccluderTree {
  // nodes[0] holds the whole tree's box as its one child, or has no child if the tree is empty.
  std::vector<OccluderNode> nodes;
  std::vector<TrianglePacket> packets;
};

}  // namespace vbake::raster
