#include "kernels/bvh/wide_bvh.h"

#include <algorithm>
#include <array>

#include "kernels/bvh/generic_bvh.h"

namespace vbake::kernel {
namespace {

constexpr uint kWidth = 4;
constexpr uint kMaxLeafSize = 4;
constexpr size_t kMaxGpuTriangles = size_t{1} << 28;

// A triangle's box, padded so that no rounding in the triangle test can put a hit outside it.
RTCBuildPrimitive box_of(const World& world, uint t) {
  std::array<float, 3> low{VB_FAR, VB_FAR, VB_FAR};
  std::array<float, 3> high{-VB_FAR, -VB_FAR, -VB_FAR};
  for (const uint vertex : world.triangles[t].vertex) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const float x = world.vertices[vertex].position[axis];
      const float margin = 3e-7F * std::max(std::abs(x), 1.0F);
      low[axis] = std::min(low[axis], x - margin);
      high[axis] = std::max(high[axis], x + margin);
    }
  }
  return {low[0], low[1], low[2], 0, high[0], high[1], high[2], t};
}

WideNode empty_node() {
  const Vec4 low = vec4(VB_FAR, VB_FAR, VB_FAR, VB_FAR);
  return {{low, low * -1, low, low * -1, low, low * -1}, {VB_NONE, VB_NONE, VB_NONE, VB_NONE}, {}};
}

uint add_leaf(const World& world, const GenericNode& source, WideBvh& bvh) {
  const auto first = static_cast<uint>(bvh.leaves.size());
  for (const uint t : source.items) {
    LeafTriangle leaf{{}, t, world.triangles[t].surface, 0};
    for (size_t corner = 0; corner < 3; ++corner)
      std::copy_n(world.vertices[world.triangles[t].vertex[corner]].position, 3,
                  leaf.corners[corner]);
    bvh.leaves.push_back(leaf);
  }
  return VB_LEAF | first << 3 | static_cast<uint>(source.items.size());
}

void fill_node(const World& world, const GenericNode& source, size_t index, WideBvh& bvh) {
  constexpr std::array kComponents{&Vec4::x, &Vec4::y, &Vec4::z, &Vec4::w};
  for (size_t i = 0; i < source.children.size(); ++i) {
    const RTCBounds& box = source.bounds[i];
    const std::array planes{box.lower_x, box.upper_x, box.lower_y,
                            box.upper_y, box.lower_z, box.upper_z};
    for (size_t p = 0; p < planes.size(); ++p)
      bvh.nodes[index].planes[p].*kComponents[i] = planes[p];
    const GenericNode& child = *source.children[i];
    if (child.is_leaf()) {
      bvh.nodes[index].children[i] = add_leaf(world, child, bvh);
      continue;
    }
    bvh.nodes[index].children[i] = static_cast<uint>(bvh.nodes.size());
    bvh.nodes.push_back(empty_node());
    fill_node(world, child, bvh.nodes.size() - 1, bvh);
  }
}

}  // namespace

WideBvh build_wide_bvh(const SizedWorld& sized, int threads) {
  if (sized.triangles.size() >= kMaxGpuTriangles)
    throw std::runtime_error(fmt::format("a GPU takes fewer than {} triangles", kMaxGpuTriangles));
  const World& world = sized.world;

  WideBvh bvh{{empty_node(), empty_node()}, {}, false};
  for (const uint casting : {kCastsSolid, kCastsLayer}) {
    std::vector<RTCBuildPrimitive> boxes;
    for (uint t = 0; t < sized.triangles.size(); ++t) {
      const Triangle& triangle = sized.triangles[t];
      const Surface& surface = world.surfaces[triangle.surface];
      if (surface.casting != casting || is_point(&triangle)) continue;
      boxes.push_back(box_of(world, t));
      bvh.has_masks = bvh.has_masks || surface.levels != VB_MASK_LEVELS || surface.wheel != 0;
    }
    if (boxes.empty()) continue;
    const GenericBvh source(boxes, {kWidth, kMaxLeafSize, 1, VB_STACK_SIZE / (kWidth - 1) - 1},
                            threads);
    fill_node(world, source.root(), casting, bvh);
  }
  return bvh;
}

}  // namespace vbake::kernel
