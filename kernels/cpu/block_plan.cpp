#include "kernels/cpu/block_plan.h"

#include "kernels/transport/tally.h"

namespace vbake::kernel {

BlockPlan::BlockPlan(const World& world, const BlockToTrace& block)
    : world_(world),
      block_(block),
      plans_(block.patches.size(), first_plan(block.has_pilot)),
      points_(block.sites),
      moments_(3 * block.patches.size()),
      hat_sums_(block.patches.size()) {}

// At points, each round is taken in two halves.
bool BlockPlan::next_round() {
  is_second_half_ = block_.is_at_points() && round_ > 0 && !is_second_half_;
  if (is_second_half_) return true;
  if (++round_ > (block_.has_pilot ? 2 : 1)) return false;
  if (round_ == 2) {
    const std::vector<Vec4> site_moments = sum_moments(weigh_patches());
    for (size_t p = 0; p < plans_.size(); ++p)
      measure_needs(&block_.patches[p], moments_of(p), 1, site_moments.data(), &plans_[p]);
  }
  for (PointPlan& point : points_) point.middle = point.taken;
  for (uint p = 0; block_.is_at_points() && p < plans_.size(); ++p) {
    const Patch& patch = block_.patches[p];
    split_point_run(&world_, &patch, block_.samples, p, &plans_[p], &points_[point_of(patch)]);
  }
  return true;
}

Run BlockPlan::plan_run(uint p) {
  const Patch& patch = block_.patches[p];
  if (block_.seen) return plan_seen_run(&world_, &patch, block_.samples, &plans_[p]);
  if (patch.inset == 0) return plan_area_run(&world_, &patch, block_.samples, &plans_[p]);
  return plan_point_run(&world_, &patch, block_.samples, is_second_half_, &plans_[p],
                        &points_[point_of(patch)]);
}

std::vector<float> BlockPlan::finish(TracedBlock& result) const {
  result.patch_weights = weigh_patches();
  const std::vector<Vec4> totals = sum_moments(result.patch_weights);
  result.samples.assign(block_.sites, {});
  for (size_t p = 0; p < plans_.size(); ++p) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint site = block_.patches[p].site[corner];
      float& weight = result.patch_weights[p].scale[corner];
      weight = normalise_weight(weight, totals[site].x);
      add_site_samples(&block_.patches[p], weight, moments_[3 * p + corner].x,
                       hat_sums_[p].imbalances[corner], &result.samples[site]);
    }
  }
  for (SiteSamples& site : result.samples) count_site_samples(&site);
  if (block_.seen) list_fit_sums(result);
  std::vector<float> factors;
  factors.reserve(totals.size());
  for (const Vec4& total : totals) factors.push_back(normalise_weight(1, total.x));
  return factors;
}

void BlockPlan::list_fit_sums(TracedBlock& result) const {
  for (size_t p = 0; p < plans_.size(); ++p) {
    const FitSums sums = make_fit_sums(&world_, &block_.patches[p], plans_[p].sample_weight,
                                       load_vec3(hat_sums_[p].hats), load_vec3(hat_sums_[p].pairs));
    if (sums.weight > 0) result.fit_sums.push_back(sums);
  }
}

std::vector<bool> BlockPlan::spinning_sites() const {
  std::vector<bool> spinning(block_.sites);
  for (const Patch& patch : block_.patches) {
    if (surface_of_patch(&world_, &patch)->wheel == 0) continue;
    for (size_t corner = 0; corner < 3; ++corner) {
      if (patch.share[corner] > 0) spinning[patch.site[corner]] = true;
    }
  }
  return spinning;
}

// A patch's total weight follows its share of the site, however many samples it took.
std::vector<PatchWeights> BlockPlan::weigh_patches() const {
  std::vector<PatchWeights> patch_weights(plans_.size());
  for (size_t p = 0; p < patch_weights.size(); ++p) {
    for (size_t corner = 0; corner < 3; ++corner) {
      patch_weights[p].site[corner] = block_.patches[p].site[corner];
      patch_weights[p].scale[corner] = block_.patches[p].share[corner] * plans_[p].sample_weight;
    }
  }
  return patch_weights;
}

std::vector<Vec4> BlockPlan::sum_moments(const std::vector<PatchWeights>& patch_weights) const {
  std::vector<Vec4> moments(block_.sites);
  for (size_t p = 0; p < patch_weights.size(); ++p)
    add_patch_to_sites(&patch_weights[p], &moments_[3 * p], 1, moments.data());
  return moments;
}

}  // namespace vbake::kernel
