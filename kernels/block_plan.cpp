#include "kernels/block_plan.h"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/transport/budget.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/tally.h"

namespace vbake::kernel {

namespace {

constexpr float kMaxPoints = 0x1p28F;  // so that the index of each of their samples fits

uint samples_per_point(const Patch& patch) { return patch.tries != 0 ? VB_SAMPLES_PER_POINT : 1; }

// Rounds to two or three times a power of two, where a run of Sobol points is best stratified.
uint round_count(uint count) {
  const uint step = std::max(std::bit_floor(count) / 2, 1U);
  return (count + step * 2 / 5) / step * step;
}

// The patches around one site share a sequence, so that their directions are stratified together.
uint site_of_point_patch(const Patch& patch) {
  return patch.site[std::max_element(patch.share, patch.share + 3) - patch.share];
}

}  // namespace

BlockPlan::BlockPlan(const World& world, const BlockToTrace& block)
    : world_(world),
      block_(block),
      needs_(block.patches.size(), grey(block.has_pilot ? VB_PILOT_NEED : 1)),
      taken_at_point_(block.sites),
      middle_at_point_(block.sites),
      second_halves_(block.patches.size()),
      taken_(block.patches.size()),
      sample_weights_(block.patches.size()),
      moments_(3 * block.patches.size()),
      hat_sums_(block.patches.size()) {}

// The patches around a point each have a run in both halves of that point's samples, or the halves
// would differ by where they lie. So each of their rounds is taken in two.
bool BlockPlan::next_round() {
  const bool at_points = !block_.patches.empty() && block_.patches[0].inset > 0;
  is_second_half_ = at_points && round_ > 0 && !is_second_half_;
  if (is_second_half_) return true;
  if (++round_ > (block_.has_pilot ? 2 : 1)) return false;
  if (round_ == 2) measure_needs();
  middle_at_point_ = taken_at_point_;
  for (uint p = 0; at_points && p < block_.patches.size(); ++p) {
    const uint count = count_new_samples(p);
    second_halves_[p] = (count + p % 2) / 2;
    middle_at_point_[site_of_point_patch(block_.patches[p])] += count - second_halves_[p];
  }
  return true;
}

// A patch's needs come from the pilots of the patches around it, and never from its own. Otherwise
// a pilot that found rare light would be diluted by more samples, while one that missed it would
// stand, and a dim room would come out too dark.
void BlockPlan::measure_needs() {
  constexpr float kOtherCorners = 0.5F;                     // their weight in a corner's moments
  constexpr Vec4 kGuess{1e-3F, 0.5e-3F, 0.3e-3F, 1.5e-3F};  // for a patch with none around it
  const std::vector<PatchWeights> patch_weights = weigh_patches();
  const std::vector<Vec4> totals = sum_moments(patch_weights);
  for (size_t p = 0; p < needs_.size(); ++p) {
    std::array<Vec4, 3> others{};
    for (size_t corner = 0; corner < 3; ++corner) {
      if (const float scale = patch_weights[p].scale[corner]; scale > 0)
        others[corner] = totals[patch_weights[p].site[corner]] + moments_[3 * p + corner] * -scale;
    }
    const Vec4 shared = (others[0] + others[1] + others[2]) * kOtherCorners + kGuess;
    needs_[p] = vec3(site_need(others[0] + shared), site_need(others[1] + shared),
                     site_need(others[2] + shared));
  }
}

uint BlockPlan::count_new_samples(uint p) const {
  const Patch& patch = block_.patches[p];
  const uint count =
      patch_samples(&patch, needs_[p], block_.samples * surface_of(patch).sample_factor);
  return std::max(round_count(count), taken_[p]) - taken_[p];
}

Run BlockPlan::plan_run(uint p) {
  const Patch& patch = block_.patches[p];
  if (block_.seen) {
    // All depends on the triangle alone, so that every block that has it draws the same points.
    const uint seed = mix_bits(block_.seed + patch.triangle);
    const float wanted = patch.points * block_.samples * surface_of(patch).sample_factor;
    uint points = static_cast<uint>(std::clamp(wanted + 0.5F, 1.0F, kMaxPoints));
    if (patch.tries == 0) points = round_count(points);
    sample_weights_[p] = patch.ceiling / static_cast<float>(points * samples_per_point(patch));
    if (patch.tries == 0) return {.seed = seed, .end = points, .middle = points / 2};
    return {.seed = seed, .points = points, .middle = points / 2};
  }
  const uint count = is_second_half_ ? second_halves_[p] : count_new_samples(p) - second_halves_[p];
  Run run{.seed = mix_bits(block_.seed + p), .next = taken_[p], .middle = taken_[p] + count / 2};
  if (patch.inset > 0) {
    const uint site = site_of_point_patch(patch);
    run = {.seed = mix_bits(block_.seed + site),
           .next = taken_at_point_[site],
           .middle = middle_at_point_[site]};
    taken_at_point_[site] += count;
  }
  run.end = run.next + count;
  taken_[p] += count;
  sample_weights_[p] = 1 / static_cast<float>(taken_[p]);
  return run;
}

// Normalising by the weights that were drawn, not by their expected sum, makes uniform light exact.
std::vector<float> BlockPlan::finish(TracedBlock& result) const {
  std::vector<PatchWeights>& patch_weights = result.patch_weights = weigh_patches();
  std::vector<float> totals;
  for (const Vec4& moments : sum_moments(patch_weights))
    totals.push_back(moments.x > 1e-30F ? moments.x : 0);
  for (PatchWeights& weights : patch_weights) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const float total = totals[weights.site[corner]];
      weights.scale[corner] = total > 0 ? weights.scale[corner] / total : 0;
    }
  }
  count_samples(result);
  if (block_.seen) list_fit_sums(result);
  return totals;
}

void BlockPlan::count_samples(TracedBlock& result) const {
  result.samples.assign(block_.sites, {});
  for (size_t p = 0; p < block_.patches.size(); ++p) {
    // A hat function's mean square is half of its mean, unless all samples lie at its peak.
    const float squared_hat = block_.patches[p].inset > 0 ? 1 : 0.5F;
    for (size_t corner = 0; corner < 3; ++corner) {
      const float scale = result.patch_weights[p].scale[corner];
      SiteSamples& site = result.samples[result.patch_weights[p].site[corner]];
      site.count += scale * scale * squared_hat * moments_[3 * p + corner].x;
      site.imbalance += scale * hat_sums_[p].imbalances[corner];
    }
  }
  for (SiteSamples& site : result.samples)
    site.count = site.count > 0 ? larger(1 / site.count, 1) : 0;
}

// Lists a triangle only once: in the block of its first corner.
void BlockPlan::list_fit_sums(TracedBlock& result) const {
  for (size_t p = 0; p < block_.patches.size(); ++p) {
    const Patch& patch = block_.patches[p];
    if (patch.share[0] == 0) continue;
    const float area = doubled_area(&world_, &world_.triangles[patch.triangle]) / 2;
    const FitSums sums{patch.triangle, sample_weights_[p] * area, std::to_array(hat_sums_[p].hats),
                       std::to_array(hat_sums_[p].pairs)};
    if (sums.weight > 1e-30F && sums.hats[0] > 0) result.fit_sums.push_back(sums);
  }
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

void balance_differences(const RowLayout& layout, std::span<const SiteSamples> samples,
                         std::span<Vec4> rows) {
  for (size_t site = 0; site < samples.size(); ++site) {
    Vec4* row = &rows[site * layout.columns];
    for (uint i = 0; i < count_differences(&layout); ++i) {
      Vec4 light = row[light_of_difference(&layout, i)];
      if (i > 0) light.w = 0;  // it holds squares
      Vec4& difference = row[layout.first_difference + i];
      difference = difference + light * -samples[site].imbalance;
    }
  }
}

}  // namespace vbake::kernel
