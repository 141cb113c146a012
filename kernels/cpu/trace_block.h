#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/isa.h"
#include "kernels/records.h"

namespace vbake::kernel {

struct BlockToTrace {
  std::span<const Patch> patches;
  uint sites = 0;
  float samples = 0;  // the mean for a site
  bool seen = false;  // sampled for the surface fit
  uint seed = 0;      // different for each block, unless it is seen
};

// Keep one for each thread: its memory is used again for the next block.
struct TracedBlock {
  std::vector<Spread> spreads;           // by patch
  std::vector<std::vector<Vec4>> light;  // [b]: rows of what was traced all the way, over b bounces
  std::vector<std::vector<Link>>
      links;  // [b]: links that span b + 1 bounces, by patch in each round
  std::vector<Overlap> overlaps;
  uint64_t rays = 0;

  std::vector<Vec4> patch_sums;  // scratch
};

// The result depends on the arguments alone, and not on any other block.
void trace_block(const World& world, Isa isa, const BlockToTrace& block, TracedBlock& result);

}  // namespace vbake::kernel
