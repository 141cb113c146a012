// A block is a fixed run of sites, with the patches that serve them. All sums and all decisions
// stay within a block, and a shard is whole blocks: that is why any sharding gives the same bits.
#pragma once

#include "bake/setup/survey.h"

namespace vbake {

struct Block {
  Range rows;  // one row for each of the block's sites, in the bake's table of rows
  uint32_t first_site = 0;
  Fit fit = Fit::kArea;  // how its sites are sampled
};

// A bake's blocks, in the order of their rows. Every site has one row for each way in which it is
// sampled: first its area mean, if the bake needs that, and then its value for --fit.
struct BlockTable {
  std::vector<Block> blocks;

  uint32_t row_count() const { return blocks.empty() ? 0 : blocks.back().rows.end(); }
  uint32_t site_count() const { return blocks.back().first_site + blocks.back().rows.count; }

  // For each way of sampling, the run of blocks that have any of the sites.
  std::vector<Range> blocks_with(Range sites) const;

  // Links end in these blocks, and the surface fit falls back on them where nothing is seen.
  Range area_blocks() const { return blocks_with({0, site_count()}).front(); }

  Range rows_of(Range run) const;
};

struct BlockedMesh {
  BlockTable table;
  std::vector<std::vector<uint32_t>> triangles;  // by block: those that have a corner in it
};

// How many blocks the mesh will have, counted no further than `most`. It need have no sites yet.
uint32_t count_blocks(const Mesh& mesh, Fit fit, bool has_bounces, uint32_t most);

BlockedMesh cut_blocks(const Mesh& mesh, uint32_t sites, Fit fit, bool has_bounces);

// Patches take ten times the memory of their triangles' indices, so they are made when needed.
// `plans` are read only for the surface fit. The memory of `patches` is reused. Throws BadInput.
std::vector<kernel::Patch> make_patches(const Mesh& mesh, const Block& block,
                                        std::span<const uint32_t> triangles,
                                        std::span<const TrianglePlan> plans,
                                        std::vector<kernel::Patch> patches = {});

kernel::BlockToTrace plan_block(const Settings& settings, const BlockTable& table, uint32_t index,
                                std::vector<kernel::Patch> patches);

}  // namespace vbake
