// A block's work for a device, and its result. The result depends on no other block.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/transport/records.h"
#include "kernels/transport/sampling.h"

namespace vbake::kernel {

inline constexpr uint kMaxSitesPerBlock = 2048;

// The one site that a patch with an inset serves.
inline uint point_of(const Patch& patch) {
  return patch.site[std::max_element(patch.share, patch.share + 3) - patch.share];
}

struct BlockToTrace {
  std::vector<Patch> patches;
  uint sites = 0;
  float samples = 0;       // the mean sample count for a site
  bool seen = false;       // whether the block is sampled for the surface fit
  uint seed = 0;           // different for each block, unless `seen` is set
  bool has_pilot = false;  // whether a first round decides where the other samples go
  // For the CPU alone. If there are any, each patch is sampled at these barycentrics of its own.
  std::vector<Vec3> places{};

  bool is_at_points() const { return !patches.empty() && patches[0].inset > 0; }

  uint seed_of(uint p) const {
    if (seen) return mix_bits(seed + patches[p].triangle);
    return mix_bits(seed + (patches[p].inset > 0 ? point_of(patches[p]) : p));
  }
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
  std::vector<SiteSamples> samples;  // if there are any, the rows' differences are then balanced
};

}  // namespace vbake::kernel
