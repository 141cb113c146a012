#pragma once

#include "kernels/block.h"
#include "kernels/transport/plan.h"

namespace vbake::kernel {

// Runs plan.h over a block's patches, on the CPU.
class BlockPlan {
 public:
  BlockPlan(const World& world, const BlockToTrace& block);

  // Starts the next round, if there is one, from the moments that have been added so far.
  bool next_round();
  Run plan_run(uint patch);

  // A patch's sums of pilot_moments: three, one for each corner.
  Vec4* moments_of(size_t patch) { return &moments_[3 * patch]; }

  // The tracer adds the hats of a patch's samples here.
  HatSums& hat_sums_of(size_t patch) { return hat_sums_[patch]; }

  // Fills in the result's patch weights, sample counts and fit sums, once all rounds are done.
  // Returns the factor by which each site's weights from weigh_patches have been normalised.
  std::vector<float> finish(TracedBlock& result) const;

  // The weight of each sample that has been planned so far.
  std::vector<PatchWeights> weigh_patches() const;
  std::vector<bool> spinning_sites() const;

 private:
  void list_fit_sums(TracedBlock& result) const;
  std::vector<Vec4> sum_moments(const std::vector<PatchWeights>& patch_weights) const;

  const World& world_;
  const BlockToTrace& block_;
  int round_ = 0;
  bool is_second_half_ = false;
  std::vector<PatchPlan> plans_;
  std::vector<PointPlan> points_;  // by site
  std::vector<Vec4> moments_;
  std::vector<HatSums> hat_sums_;
};

}  // namespace vbake::kernel
