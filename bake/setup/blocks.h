#pragma once

#include "bake/setup/survey.h"

namespace vbake {

// A block is a fixed run of sites, with the patches that serve them. All sums and all decisions
// stay within a block, and a shard is whole blocks: that is why any sharding gives the same bits.
struct Blocks {
  std::vector<Range> sites;
  std::vector<std::vector<kernel::Patch>> patches;

  // Adds blocks for the mesh's `count` sites, which are numbered after those that are there.
  void add(const Mesh& mesh, uint32_t count, Fit fit, const Survey& survey = {});
};

inline constexpr float kSeenShare = 0.6F;  // of the surface fit's samples; the rest give area means

kernel::BlockToTrace plan_block(const Settings& settings, const std::vector<Range>& blocks,
                                uint32_t block, std::vector<kernel::Patch> patches);

inline uint32_t site_count(const std::vector<Range>& blocks) {
  return blocks.empty() ? 0 : blocks.back().end();
}

}  // namespace vbake
