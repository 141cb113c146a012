// Shards are runs of spatially ordered blocks, cut so that their estimated costs are equal.
#pragma once

#include "bake/setup/blocks.h"

namespace vbake {

struct BlockCosts {
  std::vector<float> costs;  // by block, roughly in rays
  uint64_t rays = 0;         // the rays traced for the estimate
};

// Estimates each block's cost from a few trial paths. The lights, seed and sample count are
// ignored, since setup's cache key omits them and every task must find the same cuts.
BlockCosts estimate_costs(const Mesh& mesh, const BlockedMesh& blocked,
                          std::span<const TrianglePlan> plans, Fit fit, kernel::World world,
                          kernel::Isa isa);

// The blocks of each shard. A shard is empty only if there are more shards than blocks.
std::vector<Range> cut_shards(std::span<const float> costs, uint32_t shards);

}  // namespace vbake
