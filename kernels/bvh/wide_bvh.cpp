#include "kernels/bvh/wide_bvh.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/bvh/generic_bvh.h"

namespace vbake::kernel {
namespace {

constexpr uint kWidth = 8;
constexpr uint kUnused = kWidth;

// The traversal's rounding moves a plane by about a tenth of this share of the grid's step.
constexpr double kStepPadding = 1.0 / 1024;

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

double low_of(const RTCBounds& box, uint axis) {
  return std::array{box.lower_x, box.lower_y, box.lower_z}[axis];
}

double high_of(const RTCBounds& box, uint axis) {
  return std::array{box.upper_x, box.upper_y, box.upper_z}[axis];
}

// For each place, the child that takes it. The child that lies furthest towards a free place's
// corner chooses first.
std::array<uint, kWidth> place_children(std::span<const RTCBounds> boxes) {
  std::array<std::array<double, kWidth>, kWidth> towards{};  // by child and place
  for (uint axis = 0; axis < 3; ++axis) {
    double mean = 0;
    for (const RTCBounds& box : boxes) mean += low_of(box, axis) + high_of(box, axis);
    mean /= static_cast<double>(boxes.size());
    for (size_t child = 0; child < boxes.size(); ++child) {
      const double offset = low_of(boxes[child], axis) + high_of(boxes[child], axis) - mean;
      for (uint place = 0; place < kWidth; ++place)
        towards[child][place] += (place >> axis & 1U) != 0 ? offset : -offset;
    }
  }
  std::array<uint, kWidth> children{};
  children.fill(kUnused);
  for (uint waiting = (1U << boxes.size()) - 1; waiting != 0;) {
    uint best_child = kUnused;
    uint best_place = 0;
    for (uint child = 0; child < boxes.size(); ++child) {
      for (uint place = 0; (waiting >> child & 1U) != 0 && place < kWidth; ++place) {
        if (children[place] != kUnused ||
            (best_child != kUnused && towards[child][place] <= towards[best_child][best_place]))
          continue;
        best_child = child;
        best_place = place;
      }
    }
    children[best_place] = best_child;
    waiting ^= 1U << best_child;
  }
  return children;
}

void set_byte(uint (&words)[2], uint place, uint value) {
  words[place / 4] |= value << 8 * (place % 4);
}

// Lays a grid over the children's boxes, and rounds each box outwards to it.
void quantise_boxes(std::span<const RTCBounds> boxes, const std::array<uint, kWidth>& children,
                    WideNode& node) {
  for (uint axis = 0; axis < 3; ++axis) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const RTCBounds& box : boxes) {
      low = std::min(low, low_of(box, axis));
      high = std::max(high, high_of(box, axis));
    }
    const float origin = node.origin[axis] =
        std::nextafter(static_cast<float>(low - (high - low) * kStepPadding / 127), -HUGE_VALF);
    const int exponent = std::ilogb((high - origin) / 254) + 1;
    node.steps_and_nodes |= static_cast<uint>(exponent + 127) << 8 * axis;
    const double steps_per_unit = std::ldexp(1.0, -exponent);
    for (uint place = 0; place < kWidth; ++place) {
      if (children[place] == kUnused) continue;
      const RTCBounds& box = boxes[children[place]];
      const double from = (low_of(box, axis) - origin) * steps_per_unit - kStepPadding;
      const double to = (high_of(box, axis) - origin) * steps_per_unit + kStepPadding;
      set_byte(node.low[axis], place, static_cast<uint>(std::max(from, 0.0)));
      set_byte(node.high[axis], place, static_cast<uint>(to) + 1);
    }
  }
}

// The leaves get only their triangles' indices here.
void pack_wide_node(const GenericNode& source, size_t index, WideBvh& bvh) {
  const std::array<uint, kWidth> children = place_children(source.bounds);
  WideNode node{};
  node.first_child = static_cast<uint>(bvh.nodes.size());
  node.first_triangle = static_cast<uint>(bvh.leaves.size());
  quantise_boxes(source.bounds, children, node);
  std::array<const GenericNode*, kWidth> below{};
  size_t nodes = 0;
  for (uint place = 0; place < kWidth; ++place) {
    if (children[place] == kUnused) continue;
    const GenericNode& child = *source.children[children[place]];
    if (child.is_leaf()) {
      const uint first_bit = static_cast<uint>(bvh.leaves.size()) - node.first_triangle;
      set_byte(node.tags, place, ((1U << child.items.size()) - 1) << VB_TAG_BITS | first_bit);
      for (const uint t : child.items) bvh.leaves.emplace_back().triangle = t;
    } else {
      set_byte(node.tags, place, 1U << VB_TAG_BITS | (VB_FIRST_NODE_BIT + place));
      node.steps_and_nodes |= 1U << (24 + place);
      below[nodes++] = &child;
    }
  }
  bvh.nodes[index] = node;
  bvh.nodes.resize(bvh.nodes.size() + nodes);
  for (size_t i = 0; i < nodes; ++i) pack_wide_node(*below[i], node.first_child + i, bvh);
}

}  // namespace

WideBvh build_wide_bvh(const SizedWorld& sized, int threads) {
  const World& world = sized.world;
  WideBvh bvh{std::vector<WideNode>(2), {}, false};
  bvh.leaves.reserve(sized.triangles.size());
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
    const GenericBvh source(boxes, {kWidth, VB_MAX_LEAF_SIZE, 1, VB_MAX_TREE_DEPTH}, threads);
    pack_wide_node(source.root(), casting, bvh);
  }
#pragma omp parallel for num_threads(threads)
  for (LeafTriangle& leaf : bvh.leaves) {
    const Triangle& triangle = world.triangles[leaf.triangle];
    leaf.surface = triangle.surface;
    for (size_t corner = 0; corner < 3; ++corner)
      std::copy_n(world.vertices[triangle.vertex[corner]].position, 3, leaf.corners[corner]);
  }
  return bvh;
}

}  // namespace vbake::kernel
