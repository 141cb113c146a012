#pragma once

#include "kernels/block.h"

namespace vbake::kernel {

// A patch's samples for one round.
struct Run {
  uint seed = 0;
  uint next = 0;
  uint end = 0;
  uint next_point = 0;  // the surface fit tries points instead, and samples those that it keeps
  uint points = 0;
};

// Decides how many samples each patch of a block takes, and their weights. All devices share it.
class BlockPlan {
 public:
  BlockPlan(const World& world, const BlockToTrace& block);

  // Starts the next round, if there is one, from the moments that have been added so far.
  bool next_round();
  Run plan_run(uint patch);

  // A patch's sums of pilot_moments: three, one for each corner.
  Vec4* moments_of(size_t patch) { return &moments_[3 * patch]; }

  void keep_fit_sums(uint patch, FitSums fit_sums, TracedBlock& result) const;

  // Fills in the result's patch weights and effective sample counts, once all rounds are done.
  void finish(TracedBlock& result) const;
  std::vector<bool> spinning_sites() const;

 private:
  const Surface& surface_of(const Patch& patch) const;
  std::vector<PatchWeights> weigh_patches() const;
  std::vector<Vec4> sum_moments(const std::vector<PatchWeights>& patch_weights) const;

  const World& world_;
  const BlockToTrace& block_;
  int round_ = 0;
  std::vector<float> needs_;          // by site
  std::vector<uint> taken_at_point_;  // by site
  std::vector<uint> taken_;
  std::vector<float> sample_weights_;
  std::vector<Vec4> moments_;
};

}  // namespace vbake::kernel
