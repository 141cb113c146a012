#pragma once

#include "kernels/block.h"

namespace vbake::kernel {

// A patch's samples for one round.
struct Run {
  uint seed = 0;
  uint next = 0;
  uint end = 0;
  uint next_point = 0;  // a patch with `tries` has points instead, and samples those that it keeps
  uint points = 0;
  uint middle = 0;  // the first point of the second half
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

  // The device adds the hats of a patch's samples here.
  HatSums& hat_sums_of(size_t patch) { return hat_sums_[patch]; }

  // Fills in the result's patch weights, sample counts and fit sums, once all rounds are done.
  // Returns each site's total weight, by which those of weigh_patches have been divided.
  std::vector<float> finish(TracedBlock& result) const;

  // The weight of each sample that has been planned so far.
  std::vector<PatchWeights> weigh_patches() const;
  std::vector<bool> spinning_sites() const;

 private:
  const Surface& surface_of(const Patch& patch) const;
  void measure_needs();
  uint count_new_samples(uint patch) const;
  void count_samples(TracedBlock& result) const;
  void list_fit_sums(TracedBlock& result) const;
  std::vector<Vec4> sum_moments(const std::vector<PatchWeights>& patch_weights) const;

  const World& world_;
  const BlockToTrace& block_;
  int round_ = 0;
  bool is_second_half_ = false;
  std::vector<Vec3> needs_;            // by patch: the site_need of each corner
  std::vector<uint> taken_at_point_;   // by site
  std::vector<uint> middle_at_point_;  // by site
  std::vector<uint> second_halves_;    // by patch: the samples that wait for the next call
  std::vector<uint> taken_;
  std::vector<float> sample_weights_;
  std::vector<Vec4> moments_;
  std::vector<HatSums> hat_sums_;
};

// Where the halves are unequal, their difference holds some of the light. This takes that out.
void balance_differences(const RowLayout& layout, std::span<const SiteSamples> samples,
                         std::span<Vec4> rows);

}  // namespace vbake::kernel
