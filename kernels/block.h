// A block's work for a device, and what comes of it. The result depends on no other block.
#pragma once

#include <span>
#include <vector>

#include "kernels/transport/records.h"

namespace vbake::kernel {

inline constexpr uint kMostSitesPerBlock = 2048;

struct BlockToTrace {
  std::vector<Patch> patches;
  uint sites = 0;
  float samples = 0;  // the mean for a site
  bool seen = false;  // sampled for the surface fit
  uint seed = 0;      // different for each block, unless it is seen
};

struct TracedBlock {
  std::vector<PatchWeights> patch_weights;  // by patch
  std::vector<std::vector<Vec4>> light;  // [b]: rows of what was traced all the way, over b bounces
  std::vector<std::vector<Link>>
      links;                   // [b]: links that span b + 1 bounces, by patch in each round
  std::vector<float> samples;  // by site: as many of equal weight would be as noisy
  std::vector<FitSums> fit_sums;
  uint64_t rays = 0;

  // Empties it, and keeps its memory.
  void reset(uint bounces) {
    light.resize(bounces + 1);
    links.resize(bounces);
    for (std::vector<Link>& some : links) some.clear();
    fit_sums.clear();
    rays = 0;
  }
};

struct BlockToGather {
  std::vector<PatchWeights> patch_weights;
  std::vector<std::vector<Link>> links;  // for each table of earlier light
  std::vector<Vec4> rows;                // what they bring is added here
};

}  // namespace vbake::kernel
