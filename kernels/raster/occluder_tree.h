// Occluders as the rasteriser reads them: a tree of eight boxes a node, over packets of eight
// triangles. Each array has one lane for each.
#pragma once

#include <cstdint>
#include <vector>

namespace vbake::raster {

inline constexpr uint32_t kPacket = 8;
inline constexpr uint32_t kMostTreeDepth = 48;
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
  uint32_t children[kPacket];  // a node, or kLeafBit, a packet times 8 and its triangles less one
  uint32_t count;
};

struct OccluderTree {
  std::vector<OccluderNode> nodes;  // the first has one child, or none, with the box of it all
  std::vector<TrianglePacket> packets;
};

}  // namespace vbake::raster
