// Shards are runs of blocks, which lie in order through space, cut where their costs are equal.
#pragma once

#include "bake/setup/blocks.h"

namespace vbake {

struct BlockCosts {
  std::vector<float> costs;  // in rays, roughly
  uint64_t rays = 0;         // that it took to find out
};

// From a few paths of each block. Lights, seed and samples have no say, since setup's key does not
// have them and every task must find the same cuts.
BlockCosts estimate_costs(const BlockedMesh& blocked, Fit fit, kernel::World world,
                          kernel::Isa isa);

// The blocks of each shard. Where there are few blocks, some have none.
std::vector<Range> cut_shards(std::span<const float> costs, uint32_t shards);

}  // namespace vbake
