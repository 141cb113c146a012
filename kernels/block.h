// A block's work for a device, and its result. The result depends on no other block.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/transport/records.h"

namespace vbake::kernel {

inline constexpr uint kMaxSitesPerBlock = 2048;

struct BlockToTrace {
  std::vector<Patch> patches;
  uint sites = 0;
  float samples = 0;       // the mean sample count for a site
  bool seen = false;       // whether the block is sampled for the surface fit
  uint seed = 0;           // different for each block, unless `seen` is set
  bool has_pilot = false;  // whether a first round decides where the other samples go
};

struct SiteSamples {
  float count = 0;      // that many independent samples of equal weight would be as noisy
  float imbalance = 0;  // the weight of one half of the samples less that of the other, out of 1
};

// What the surface fit needs to know of a triangle's samples.
struct FitSums {
  uint triangle = 0;
  float weight = 0;             // the seen area that each sample stands for
  std::array<float, 3> hats{};  // as in HatSums
  std::array<float, 3> pairs{};
};

struct TracedBlock {
  std::vector<PatchWeights> patch_weights;  // by patch
  // light[b] has the sites' rows of the light that paths reached, with no link, after b bounces.
  std::vector<std::vector<Vec4>> light;
  // links[b] has the links that span b + 1 bounces, ordered by patch within each round.
  std::vector<std::vector<Link>> links;
  std::vector<SiteSamples> samples;
  std::vector<FitSums> fit_sums;
  uint64_t rays = 0;

  // Readies the result for another block, and keeps its memory.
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
  std::vector<Vec4> rows;                // the links' light is added here
};

}  // namespace vbake::kernel
