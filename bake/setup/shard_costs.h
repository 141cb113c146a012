// Shards are runs of spatially ordered blocks, cut by their estimated costs.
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

// The blocks of each shard. A shard is empty only if there are more shards than blocks. The shards
// come in `rounds` of equal number, and those of each round are smaller than those before. Workers
// that take them in order then end together, even if their speeds differ.
std::vector<Range> cut_shards(std::span<const float> costs, uint32_t shards, uint32_t rounds = 1);

}  // namespace vbake
