#pragma once

#include <set>

#include "bake/scene/kernel_scene.h"

namespace vbake {

struct ChosenSides {
  // Each is a set of parts, which have such pieces.
  std::set<uint32_t> turned;
  std::set<uint32_t> in_doubt;  // kept, though a room lies behind them

  std::vector<uint32_t> vertices;  // all whose normals have been turned round, ascending
};

// Turns round the normals of all that is to be baked on its back: the surfaces with kBackSide, and
// the pieces with kOpenSide that are open only there. Returns the parts that have such pieces.
ChosenSides turn_to_baked_sides(KernelScene& scene, const kernel::World& world);

}  // namespace vbake
