#include "bake/scene/light_tree.h"

#include "bake/parallel.h"

namespace vbake {
namespace {

struct EmitterRun {
  explicit EmitterRun(std::span<BoundedEmitter> own) : emitters(own) {
    double sum = 0;
    Box all;
    for (const BoundedEmitter& emitter : emitters) {
      sum += emitter.power;
      all.add(emitter.box);
    }
    power = sum;
    box = all;
  }

  std::span<BoundedEmitter> emitters;
  double power = 0;  // in float, the many small ones would be lost
  Box box;
};

// Splitting the longest axis at its middle separates one lamp of a car from the next.
size_t partition_run(const EmitterRun& run) {
  const glm::vec3 size = run.box.high - run.box.low;
  const int axis = size.x > std::max(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
  const float middle = run.box.centre()[axis];
  // Swapping by hand gives one order with every standard library.
  size_t lower = 0;
  for (BoundedEmitter& emitter : run.emitters) {
    if (emitter.box.centre()[axis] < middle) std::swap(emitter, run.emitters[lower++]);
  }
  return lower == 0 || lower == run.emitters.size() ? run.emitters.size() / 2 : lower;
}

// Splits the widest child until the node is full. One that would fit in a node of its own is left
// whole, so that the lowest nodes are well filled.
std::vector<EmitterRun> split_into_children(std::span<BoundedEmitter> emitters) {
  const size_t left_whole = emitters.size() > VB_LIGHT_TREE_WIDTH ? VB_LIGHT_TREE_WIDTH : 1;
  const auto urgency = [&](const EmitterRun& run) {
    return run.emitters.size() > left_whole ? run.box.diagonal() : -1;
  };
  std::vector<EmitterRun> children{EmitterRun(emitters)};
  while (children.size() < VB_LIGHT_TREE_WIDTH) {
    const auto widest = std::ranges::max_element(children, {}, urgency);
    if (urgency(*widest) < 0) break;
    const size_t lower = partition_run(*widest);
    const EmitterRun upper(widest->emitters.subspan(lower));
    *widest = EmitterRun(widest->emitters.first(lower));
    children.insert(widest + 1, upper);
  }
  return children;
}

// A node whose children have no nodes yet.
kernel::EmitterNode make_node(std::span<const EmitterRun> children, uint32_t first) {
  kernel::EmitterNode node{};
  std::ranges::fill(node.radius, 1.0F);
  std::ranges::fill(node.power_before, HUGE_VALF);
  std::ranges::fill(node.first, VB_NONE);
  std::ranges::fill(node.node, VB_NONE);
  uint32_t rank = 0;
  double power_before = 0;
  for (const EmitterRun& child : children) {
    const uint32_t lane = kernel::lane_of_rank(rank++);
    for (int axis = 0; axis < 3; ++axis) node.centre[axis][lane] = child.box.centre()[axis];
    node.radius[lane] = child.box.diagonal() / 2 + kHairline;
    node.power[lane] = static_cast<float>(child.power);
    node.power_before[lane] = static_cast<float>(power_before);
    node.first[lane] = first;
    power_before += child.power;
    first += static_cast<uint32_t>(child.emitters.size());
  }
  return node;
}

}  // namespace

// The tree is built level by level, so that each level's nodes are made side by side.
void add_light_tree(std::span<BoundedEmitter> emitters, uint32_t first,
                    std::vector<kernel::EmitterNode>& nodes) {
  for (std::vector level{emitters}; !level.empty();) {
    const size_t first_node = nodes.size();
    nodes.resize(first_node + level.size());
    std::vector<std::vector<EmitterRun>> children(level.size());
    parallel_for(level.size(), [&](size_t i) {
      children[i] = split_into_children(level[i]);
      nodes[first_node + i] =
          make_node(children[i], first + static_cast<uint32_t>(level[i].data() - emitters.data()));
    });
    level.clear();
    for (size_t i = 0; i < children.size(); ++i) {
      for (uint32_t rank = 0; rank < children[i].size(); ++rank) {
        if (children[i][rank].emitters.size() == 1) continue;
        nodes[first_node + i].node[kernel::lane_of_rank(rank)] =
            static_cast<uint32_t>(nodes.size() + level.size());
        level.push_back(children[i][rank].emitters);
      }
    }
  }
}

}  // namespace vbake
