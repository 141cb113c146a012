#pragma once

#include "bake/scene/box.h"

namespace vbake {

struct BoundedEmitter {
  kernel::Emitter piece{};
  float power = 0;
  Box box{};
};

// Adds the nodes of a group's light tree, the root first, and puts `emitters` in the tree's order.
// `first` is the index that the first of them will have among those of all groups.
void add_light_tree(std::span<BoundedEmitter> emitters, uint32_t first,
                    std::vector<kernel::EmitterNode>& nodes);

}  // namespace vbake
