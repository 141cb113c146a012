#include "kernels/block_plan.h"

#include <algorithm>
#include <bit>

#include "kernels/transport/budget.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/tally.h"

namespace vbake::kernel {

namespace {

// Rounds to two or three times a power of two, where a run of Sobol points is best stratified.
uint round_count(uint count) {
  const uint step = std::max(std::bit_floor(count) / 2, 1U);
  return (count + step * 2 / 5) / step * step;
}

}  // namespace

BlockPlan::BlockPlan(const World& world, const BlockToTrace& block)
    : world_(world),
      block_(block),
      needs_(block.sites, VB_PILOT_NEED),
      taken_at_point_(block.sites),
      taken_(block.patches.size()),
      sample_weights_(block.patches.size()),
      moments_(3 * block.patches.size()) {}

bool BlockPlan::next_round() {
  if (++round_ > (block_.seen ? 1 : 2)) return false;
  if (round_ == 2) std::ranges::transform(sum_moments(weigh_patches()), needs_.begin(), site_need);
  return true;
}

Run BlockPlan::plan_run(uint p) {
  const Patch& patch = block_.patches[p];
  const float budget = block_.samples * surface_of(patch).sample_factor;
  if (block_.seen) {
    const uint points = patch_points(&patch, budget);
    sample_weights_[p] = patch.ceiling / static_cast<float>(points);
    return {mix_bits(block_.seed + patch.triangle), 0, 0, 0, points};
  }
  const Vec3 need = vec3(needs_[patch.site[0]], needs_[patch.site[1]], needs_[patch.site[2]]);
  const uint count =
      std::max(round_count(patch_samples(&patch, need, budget)), taken_[p]) - taken_[p];
  uint sequence = p;
  uint first = taken_[p];
  // The patches around one site share a sequence, so that their directions are stratified together.
  if (patch.inset > 0) {
    sequence = patch.site[std::max_element(patch.share, patch.share + 3) - patch.share];
    first = taken_at_point_[sequence];
    taken_at_point_[sequence] += count;
  }
  taken_[p] += count;
  sample_weights_[p] = 1 / static_cast<float>(taken_[p]);
  return {mix_bits(block_.seed + sequence), first, first + count};
}

// Keeps a triangle's fit sums only once: in the block of its first corner.
void BlockPlan::keep_fit_sums(uint p, FitSums fit_sums, TracedBlock& result) const {
  const Patch& patch = block_.patches[p];
  if (!block_.seen || fit_sums.hats[0] == 0 || patch.share[0] == 0) return;
  const Triangle& triangle = world_.triangles[patch.triangle];
  for (size_t corner = 0; corner < 3; ++corner)
    fit_sums.site[corner] = world_.vertices[triangle.vertex[corner]].site;
  fit_sums.weight = sample_weights_[p] * doubled_area(&world_, &triangle);
  if (fit_sums.weight > 1e-30F) result.fit_sums.push_back(fit_sums);
}

// Normalising by the weights that were drawn, not by their expected sum, makes uniform light exact.
void BlockPlan::finish(TracedBlock& result) const {
  std::vector<PatchWeights>& patch_weights = result.patch_weights = weigh_patches();
  const std::vector<Vec4> totals = sum_moments(patch_weights);
  for (PatchWeights& weights : patch_weights) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const float total = totals[weights.site[corner]].x;
      weights.scale[corner] = total > 1e-30F ? weights.scale[corner] / total : 0;
    }
  }
  // A hat function's mean square is half of its mean, unless all samples lie at its peak.
  result.samples.assign(block_.sites, 0);
  for (size_t p = 0; p < patch_weights.size(); ++p) {
    const float squared_hat = block_.patches[p].inset > 0 ? 1 : 0.5F;
    for (size_t corner = 0; corner < 3; ++corner) {
      const float scale = patch_weights[p].scale[corner];
      result.samples[patch_weights[p].site[corner]] +=
          scale * scale * squared_hat * moments_[3 * p + corner].x;
    }
  }
  for (float& squares : result.samples) squares = squares > 0 ? larger(1 / squares, 1) : 0;
}

std::vector<bool> BlockPlan::spinning_sites() const {
  std::vector<bool> spinning(block_.sites);
  for (const Patch& patch : block_.patches) {
    if (surface_of(patch).wheel == 0) continue;
    for (size_t corner = 0; corner < 3; ++corner) {
      if (patch.share[corner] > 0) spinning[patch.site[corner]] = true;
    }
  }
  return spinning;
}

const Surface& BlockPlan::surface_of(const Patch& patch) const {
  return world_.surfaces[world_.triangles[patch.triangle].surface];
}

// A patch's total weight follows its share of the site, however many samples it took.
std::vector<PatchWeights> BlockPlan::weigh_patches() const {
  std::vector<PatchWeights> patch_weights(block_.patches.size());
  for (size_t p = 0; p < patch_weights.size(); ++p) {
    for (size_t corner = 0; corner < 3; ++corner) {
      patch_weights[p].site[corner] = block_.patches[p].site[corner];
      patch_weights[p].scale[corner] = block_.patches[p].share[corner] * sample_weights_[p];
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
