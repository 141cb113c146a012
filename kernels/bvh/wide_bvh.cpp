#include "kernels/bvh/wide_bvh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "kernels/bvh/generic_bvh.h"
#include "kernels/bvh/triangle_boxes.h"

namespace vbake::kernel {
namespace {

constexpr uint kWidth = 8;
constexpr uint kUnused = kWidth;

// The traversal's rounding moves a plane by about a tenth of this share of the grid's step.
constexpr double kStepPadding = 1.0 / 1024;

// A triangle's box, padded so that no rounding in the triangle test can put a hit outside it.
RTCBuildPrimitive box_of(const Geometry& geometry, uint t) {
  std::array<float, 3> low{VB_FAR, VB_FAR, VB_FAR};
  std::array<float, 3> high{-VB_FAR, -VB_FAR, -VB_FAR};
  for (const uint vertex : geometry.triangles[t].vertex) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const float x = geometry.vertices[vertex].position[axis];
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

LeafTriangle make_leaf(const Geometry& geometry, uint t) {
  const Corners corners = corners_of(geometry, t);
  const glm::vec3 normal = leaf_normal_of(corners);
  LeafTriangle leaf{{}, t, geometry.triangles[t].surface, {}};
  for (glm::length_t axis = 0; axis < 3; ++axis)
    leaf.axes[axis] = {corners[0][axis], corners[1][axis], corners[2][axis], normal[axis]};
  return leaf;
}

// Packs a node whose first_child and first_triangle are set, and lists its children that are nodes.
void pack_wide_node(const Geometry& geometry, const GenericNode& source, WideNode& node,
                    std::span<LeafTriangle> leaves, std::span<const GenericNode*> below) {
  const std::array<uint, kWidth> children = place_children(source.bounds);
  quantise_boxes(source.bounds, children, node);
  uint triangles = 0;
  size_t nodes = 0;
  for (uint place = 0; place < kWidth; ++place) {
    if (children[place] == kUnused) continue;
    const GenericNode& child = *source.children[children[place]];
    if (child.is_leaf()) {
      set_byte(node.tags, place, ((1U << child.items.size()) - 1) << VB_TAG_BITS | triangles);
      for (const uint t : child.items)
        leaves[node.first_triangle + triangles++] = make_leaf(geometry, t);
    } else {
      set_byte(node.tags, place, 1U << VB_TAG_BITS | (VB_FIRST_NODE_BIT + place));
      node.steps_and_nodes |= 1U << (24 + place);
      below[nodes++] = &child;
    }
  }
}

// One level at a time, so that all threads can share it. The root goes to `nodes[first]`, and the
// triangles to `leaves` from `next_leaf` on.
void pack_wide_tree(const Geometry& geometry, const GenericNode& root, size_t first,
                    uint& next_leaf, int threads, WideBvh& bvh) {
  for (std::vector level{&root}; !level.empty();) {
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < level.size(); ++i) {
      for (const GenericNode* child : level[i]->children) {
        bvh.nodes[first + i].first_child += child->is_leaf() ? 0 : 1;
        bvh.nodes[first + i].first_triangle += static_cast<uint>(child->items.size());
      }
    }
    // Those counts become places.
    const auto first_below = static_cast<uint>(bvh.nodes.size());
    uint next_node = first_below;
    for (WideNode& node : std::span(bvh.nodes).subspan(first, level.size())) {
      next_node += std::exchange(node.first_child, next_node);
      next_leaf += std::exchange(node.first_triangle, next_leaf);
    }
    std::vector<const GenericNode*> below(next_node - first_below);
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < level.size(); ++i) {
      WideNode& node = bvh.nodes[first + i];
      pack_wide_node(geometry, *level[i], node, bvh.leaves,
                     std::span(below).subspan(node.first_child - first_below));
    }
    bvh.nodes.resize(next_node);
    level = std::move(below);
    first = first_below;
  }
}

}  // namespace

WideBvh build_wide_bvh(const SizedWorld& sized, int threads) {
  const Geometry& geometry = sized.geometry;
  WideBvh bvh{std::vector<WideNode>(2), std::vector<LeafTriangle>(geometry.triangles.size()),
              false};
  uint leaves = 0;
  for (const uint casting : {kCastsSolid, kCastsLayer}) {
    std::vector<RTCBuildPrimitive> boxes;
    boxes.reserve(casting == kCastsSolid ? geometry.triangles.size() : 0);
    for (uint t = 0; t < geometry.triangles.size(); ++t) {
      const Triangle& triangle = geometry.triangles[t];
      const Surface& surface = geometry.surfaces[triangle.surface];
      if (surface.casting != casting || is_point(&triangle)) continue;
      boxes.emplace_back().primID = t;
      bvh.has_masks = bvh.has_masks || surface.levels != VB_MASK_LEVELS || surface.wheel != 0;
    }
    if (boxes.empty()) continue;
#pragma omp parallel for num_threads(threads)
    for (RTCBuildPrimitive& box : boxes) box = box_of(geometry, box.primID);
    const GenericBvh source(boxes, {kWidth, VB_MAX_LEAF_SIZE, 1, VB_MAX_TREE_DEPTH}, threads);
    pack_wide_tree(geometry, source.root(), casting, leaves, threads, bvh);
  }
  bvh.leaves.resize(leaves);
  return bvh;
}

}  // namespace vbake::kernel
