#include <algorithm>
#include <stdexcept>

#include "kernels/bvh/generic_bvh.h"
#include "kernels/raster/occluder_tree.h"
#include "kernels/raster/occlusion.h"

namespace vbake::raster {
namespace {

using kernel::GenericNode;

constexpr float kMaxOccluderCoordinate = 1e18F;  // Embree squares lengths
constexpr size_t kMaxOccluders = size_t{1} << 28;

class TreePacker {
 public:
  TreePacker(std::span<const float> positions, std::span<const uint32_t> indices)
      : positions_(positions), indices_(indices) {}

  OccluderTree pack() {
    std::vector<RTCBuildPrimitive> boxes;
    for (uint32_t t = 0; t < indices_.size() / 3; ++t) {
      if (!is_finite(t)) continue;
      const auto [x0, x1] = extent(t, 0);
      const auto [y0, y1] = extent(t, 1);
      const auto [z0, z1] = extent(t, 2);
      boxes.push_back({x0, y0, z0, 0, x1, y1, z1, t});
    }
    if (boxes.empty()) return {{OccluderNode{}}, {}};
    // Build on one thread for a repeatable tree: draw order affects what a masked buffer holds.
    const kernel::GenericBvh source(boxes, {kPacket, kPacket, kPacket, kMaxTreeDepth}, 1);
    add_node(source.top());
    return std::move(tree_);
  }

 private:
  float coordinate(uint32_t triangle, size_t corner, size_t axis) const {
    return positions_[size_t{3} * indices_[size_t{3} * triangle + corner] + axis];
  }

  bool is_finite(uint32_t triangle) const {
    for (size_t i = 0; i < 9; ++i) {
      if (!(std::abs(coordinate(triangle, i / 3, i % 3)) < kMaxOccluderCoordinate)) return false;
    }
    return true;
  }

  std::pair<float, float> extent(uint32_t t, size_t axis) const {
    return std::minmax({coordinate(t, 0, axis), coordinate(t, 1, axis), coordinate(t, 2, axis)});
  }

  uint32_t add_packet(const GenericNode& leaf) {
    TrianglePacket& packet = tree_.packets.emplace_back();
    for (size_t lane = 0; lane < kPacket; ++lane) {
      const uint32_t triangle = leaf.items[lane < leaf.items.size() ? lane : 0];
      for (size_t i = 0; i < 9; ++i)
        packet.corners[i / 3][i % 3][lane] = coordinate(triangle, i / 3, i % 3);
    }
    return kLeafBit |
           static_cast<uint32_t>((tree_.packets.size() - 1) * kPacket + leaf.items.size() - 1);
  }

  uint32_t add_node(const GenericNode& source) {
    const size_t index = tree_.nodes.size();
    tree_.nodes.emplace_back();
    OccluderNode node{};
    node.count = static_cast<uint32_t>(source.children.size());
    for (size_t i = 0; i < node.count; ++i) {
      const RTCBounds& box = source.bounds[i];
      const std::array sides{box.lower_x, box.lower_y, box.lower_z,
                             box.upper_x, box.upper_y, box.upper_z};
      for (size_t axis = 0; axis < 3; ++axis) {
        node.boxes.low[axis][i] = sides[axis];
        node.boxes.high[axis][i] = sides[3 + axis];
      }
      const GenericNode& child = *source.children[i];
      node.children[i] = child.is_leaf() ? add_packet(child) : add_node(child);
    }
    tree_.nodes[index] = node;
    return static_cast<uint32_t>(index);
  }

  std::span<const float> positions_;
  std::span<const uint32_t> indices_;
  OccluderTree tree_;
};

}  // namespace

Occluders::Occluders(std::span<const float> positions, std::span<const uint32_t> indices) {
  if (indices.size() % 3 != 0 || indices.size() / 3 >= kMaxOccluders)
    throw std::invalid_argument("occluders need three indices each, and must be fewer than 2^28");
  if (!indices.empty() && std::ranges::max(indices) >= positions.size() / 3)
    throw std::invalid_argument("an occluder's index is past the last vertex");
  tree_ = std::make_shared<OccluderTree>(TreePacker(positions, indices).pack());
}

}  // namespace vbake::raster
