#include "kernels/bvh/simd_tree.h"

#include <atomic>
#include <cstring>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <optional>

#include "kernels/bvh/generic_bvh.h"
#include "kernels/bvh/triangle_boxes.h"
#include "kernels/bvh/turned_boxes.h"

namespace vbake::kernel {
namespace {

constexpr uint32_t kMaxSimdTreeDepth = 64;

// Numbers the nodes and the leaves level by level, with siblings side by side.
struct Numbering {
  struct Inner {
    const GenericNode* source = nullptr;
    TreeChild first_node = 0;  // among its children
    TreeChild first_leaf = 0;
  };
  std::vector<Inner> nodes;
  std::vector<const GenericNode*> leaves;

  explicit Numbering(const GenericNode& root) : nodes{{&root}} {
    for (size_t index = 0; index < nodes.size(); ++index) {
      nodes[index].first_node = static_cast<TreeChild>(nodes.size());
      nodes[index].first_leaf = static_cast<TreeChild>(leaves.size());
      for (const GenericNode* child : nodes[index].source->children) {
        if (child->is_leaf()) {
          leaves.push_back(child);
        } else {
          nodes.push_back({child});
        }
      }
    }
  }
};

// The most children that can wait on a stack, once the node has been opened.
size_t count_most_pending(const GenericNode& node) {
  size_t below = 1;
  for (const GenericNode* child : node.children) {
    if (!child->is_leaf()) below = std::max(below, count_most_pending(*child));
  }
  return std::max<size_t>(node.children.size(), 1) - 1 + below;
}

// By the centres of the boxes along each diagonal. The opposite octant has the reverse order.
template <size_t kWidth>
void order_children(size_t count, SimdNode<kWidth>& node) {
  for (size_t lane = 0; lane < kWidth; ++lane)
    node.order[lane] = lane < count ? 0 : static_cast<uint>(lane) * 0x11111111U;
  for (uint octant = 0; octant < 4; ++octant) {
    std::array<float, kWidth> along{};
    for (uint axis = 0; axis < 3; ++axis) {
      const float sign = (octant >> axis & 1U) != 0 ? -1 : 1;
      for (size_t i = 0; i < kWidth; ++i)
        along[i] += sign * (node.planes[axis][0][i] + node.planes[axis][1][i]);
    }
    for (uint i = 0; i < count; ++i) {
      size_t further = 0;
      for (uint j = 0; j < count; ++j)
        further += (j < i ? along[j] >= along[i] : along[j] > along[i]) ? 1 : 0;
      node.order[further] |= i << kOrderBits * octant;
      node.order[count - 1 - further] |= i << kOrderBits * (7 - octant);
    }
  }
}

template <size_t kWidth>
void pack_node(Numbering::Inner inner, SimdNode<kWidth>& node, const SimdTree<kWidth>& tree) {
  const GenericNode& source = *inner.source;
  constexpr RTCBounds kEmpty{VB_FAR, VB_FAR, VB_FAR, 0, -VB_FAR, -VB_FAR, -VB_FAR, 0};
  for (size_t i = 0; i < kWidth; ++i) {
    const bool is_used = i < source.children.size();
    const RTCBounds& box = is_used ? source.bounds[i] : kEmpty;
    const std::array planes{box.lower_x, box.upper_x, box.lower_y,
                            box.upper_y, box.lower_z, box.upper_z};
    for (size_t p = 0; p < planes.size(); ++p) node.planes[p / 2][p % 2][i] = planes[p];
    node.children[i] = kNoChild;
    if (is_used)
      node.children[i] =
          source.children[i]->is_leaf() ? ~inner.first_leaf++ : tree.child_for(inner.first_node++);
  }
  order_children(source.children.size(), node);
}

// Gives a leaf the corners of the triangles that it names.
void fill_leaf(const Geometry& geometry, SimdLeaf& leaf) {
  Corners corners{};
  glm::vec3 normal(0);
  for (size_t lane = 0; lane < kLeafWidth; ++lane) {
    if (lane == 0 || leaf.triangles[lane] != leaf.triangles[lane - 1]) {
      corners = corners_of(geometry, leaf.triangles[lane]);
      normal = leaf_normal_of(corners);
    }
    for (glm::length_t axis = 0; axis < 3; ++axis) {
      for (size_t c = 0; c < 3; ++c) leaf.axes[axis].corners[c][lane] = corners[c][axis];
      leaf.axes[axis].normal[lane] = normal[axis];
    }
  }
}

void pack_leaf(const Geometry& geometry, const GenericNode& source, SimdLeaf& leaf) {
  std::ranges::sort(source.items);
  for (size_t lane = 0; lane < kLeafWidth; ++lane)
    leaf.triangles[lane] = source.items[std::min(lane, source.items.size() - 1)];
  fill_leaf(geometry, leaf);
}

// A stored tree has this, then its nodes, each leaf's triangles, and each node's index with its
// turned boxes if it has any.
struct StoredCounts {
  size_t nodes;
  size_t leaves;
  size_t most_pending;
};

template <class T>
void append(StoredTree& stored, const T* values, size_t count = 1) {
  const size_t end = stored.size();
  stored.resize(end + count * sizeof(T));
  std::memcpy(&stored[end], values, count * sizeof(T));
}

template <class T>
void take(std::span<const std::byte>& stored, T* values, size_t count = 1) {
  std::memcpy(values, stored.data(), count * sizeof(T));
  stored = stored.subspan(count * sizeof(T));
}

}  // namespace

template <size_t kWidth>
SimdTree<kWidth>::SimdTree(const Geometry& geometry, Casting casting, const TreeOptions& options)
    : masks(geometry) {
  std::vector<RTCBuildPrimitive> boxes = list_triangle_boxes(geometry, casting, options.threads);
  SplitItem split;
  if (options.has_spatial_splits) {
    split = [&](const RTCBuildPrimitive& box, uint32_t axis, float place) {
      return split_triangle(corners_of(geometry, box.primID), box, static_cast<glm::length_t>(axis),
                            place);
    };
  }
  std::optional<GenericBvh> source;
  if (!boxes.empty())
    source.emplace(boxes, BvhShape{kWidth, kLeafWidth, kLeafWidth, kMaxSimdTreeDepth},
                   options.threads, split);
  boxes = std::vector<RTCBuildPrimitive>();

  const GenericNode empty;
  const GenericNode& top = source ? source->root() : empty;
  const Numbering numbering(top);
  most_pending = count_most_pending(top);
  nodes = std::make_unique_for_overwrite<SimdNode<kWidth>[]>(numbering.nodes.size());
  leaf_count = numbering.leaves.size();
  leaves = std::make_unique_for_overwrite<SimdLeaf[]>(leaf_count);
  turned_boxes.resize(numbering.nodes.size());
  std::atomic<bool> is_out_of_memory = false;
#pragma omp parallel num_threads(options.threads)
  {
#pragma omp for schedule(dynamic, 16)
    for (size_t i = 0; i < numbering.nodes.size(); ++i) {
      try {
        turned_boxes[i] = fit_turned_boxes<kWidth>(geometry, *numbering.nodes[i].source);
      } catch (const std::bad_alloc&) {
        is_out_of_memory = true;
      }
    }
#pragma omp for nowait
    for (size_t i = 0; i < numbering.nodes.size(); ++i)
      pack_node(numbering.nodes[i], nodes[i], *this);
#pragma omp for
    for (size_t i = 0; i < numbering.leaves.size(); ++i)
      pack_leaf(geometry, *numbering.leaves[i], leaves[i]);
  }
  if (is_out_of_memory) throw std::bad_alloc();
}

template <size_t kWidth>
SimdTree<kWidth>::SimdTree(const Geometry& geometry, const StoredTree& stored, int threads)
    : masks(geometry) {
  std::span<const std::byte> rest = stored;
  StoredCounts counts{};
  take(rest, &counts);
  leaf_count = counts.leaves;
  most_pending = counts.most_pending;
  nodes = std::make_unique_for_overwrite<SimdNode<kWidth>[]>(counts.nodes);
  leaves = std::make_unique_for_overwrite<SimdLeaf[]>(leaf_count);
  turned_boxes.resize(counts.nodes);
  take(rest, nodes.get(), counts.nodes);
  for (size_t i = 0; i < leaf_count; ++i) take(rest, leaves[i].triangles, kLeafWidth);
  for (size_t node = 0; !rest.empty();) {
    take(rest, &node);
    turned_boxes[node] = std::make_unique<TurnedBoxes<kWidth>>();
    take(rest, turned_boxes[node].get());
  }
#pragma omp parallel for num_threads(threads)
  for (size_t i = 0; i < leaf_count; ++i) fill_leaf(geometry, leaves[i]);
}

template <size_t kWidth>
StoredTree SimdTree<kWidth>::store() const {
  StoredTree stored;
  const StoredCounts counts{turned_boxes.size(), leaf_count, most_pending};
  const auto turned = counts.nodes - static_cast<size_t>(std::count(turned_boxes.begin(),
                                                                    turned_boxes.end(), nullptr));
  stored.reserve(sizeof counts + counts.nodes * sizeof(SimdNode<kWidth>) +
                 leaf_count * sizeof(SimdLeaf::triangles) +
                 turned * (sizeof(size_t) + sizeof(TurnedBoxes<kWidth>)));
  append(stored, &counts);
  append(stored, nodes.get(), counts.nodes);
  for (size_t i = 0; i < leaf_count; ++i) append(stored, leaves[i].triangles, kLeafWidth);
  for (size_t node = 0; node < counts.nodes; ++node) {
    if (!turned_boxes[node]) continue;
    append(stored, &node);
    append(stored, turned_boxes[node].get());
  }
  return stored;
}

template struct SimdTree<8>;
template struct SimdTree<16>;

}  // namespace vbake::kernel
