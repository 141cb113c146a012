#pragma once

#include "kernels/cpu/block_plan.h"
#include "kernels/transport/tally.h"

namespace vbake::kernel {

// The light and the SH errors of a block's samples, on their way to its sites. With no pilot, each
// sample's weight is known before it is traced, so it goes straight to its sites' rows. Otherwise
// it waits in rows for its patch, which take several times the memory.
class BlockSums {
 public:
  BlockSums(const World& world, const BlockToTrace& block, std::vector<Vec4>& scratch,
            TracedBlock& result)
      : world_(world),
        block_(block),
        by_patch_(scratch),
        result_(result),
        sh_error_(size_t{block.sites} * world.constants.row.coefficients) {
    const Constants& constants = world.constants;
    const size_t corners = block.has_pilot ? 3 * block.patches.size() : 0;
    by_patch_.assign(corners * (constants.bounces + 1) * constants.row.columns, Vec4{});
    sh_error_by_patch_.resize(corners * constants.row.coefficients);
    for (std::vector<Vec4>& rows : result.light)
      rows.assign(size_t{block.sites} * constants.row.columns, Vec4{});
  }

  // Call it once a round's runs are planned.
  void begin_round(const BlockPlan& plan) {
    if (!block_.has_pilot) weights_ = plan.weigh_patches();
  }

  // Each takes three rows, one for each corner of the patch.
  void add_light(const Constants& constants, size_t patch, size_t depth, const Vec4* sums) {
    const size_t size = size_t{3} * constants.row.columns;
    if (!block_.has_pilot)
      return add_patch_to_sites(&weights_[patch], sums, constants.row.columns,
                                result_.light[depth].data());
    Vec4* own = &by_patch_[(depth * block_.patches.size() + patch) * size];
    add_to_row(sums, 1, static_cast<uint>(size), own);
  }

  void add_sh_error(uint coefficients, size_t patch, const float* sums) {
    if (!block_.has_pilot) return add_sh_error_to_sites(weights_[patch], coefficients, sums);
    const size_t size = size_t{3} * coefficients;
    for (size_t k = 0; k < size; ++k) sh_error_by_patch_[patch * size + k] += sums[k];
  }

  // Makes the result's rows, and all that the plan gives it.
  void finish(const BlockPlan& plan) {
    const size_t columns = world_.constants.row.columns;
    const uint coefficients = world_.constants.row.coefficients;
    if (block_.has_pilot) add_patches_to_sites(plan.weigh_patches());
    const std::vector<float> factors = plan.finish(result_);
    const std::vector<bool> spinning = plan.spinning_sites();
    for (size_t site = 0; site < block_.sites; ++site) {
      const float scale = factors[site];
      for (std::vector<Vec4>& rows : result_.light) {
        for (Vec4& value : std::span(rows).subspan(site * columns, columns)) value = value * scale;
      }
      const std::span errors = std::span(sh_error_).subspan(site * coefficients, coefficients);
      for (float& error : errors) error *= scale;
      apply_control_variate(&world_, errors.data(), spinning[site],
                            &result_.light[0][site * columns]);
    }
  }

 private:
  void add_sh_error_to_sites(const PatchWeights& weights, size_t coefficients, const float* sums) {
    for (size_t corner = 0; corner < 3; ++corner) {
      float* row = &sh_error_[weights.site[corner] * coefficients];
      const float scale = weights.scale[corner];
      for (size_t k = 1; k < coefficients; ++k) row[k] += scale * sums[corner * coefficients + k];
    }
  }

  void add_patches_to_sites(const std::vector<PatchWeights>& weights) {
    const RowLayout& row = world_.constants.row;
    const Vec4* sums = by_patch_.data();
    for (std::vector<Vec4>& rows : result_.light) {
      for (const PatchWeights& own : weights) {
        add_patch_to_sites(&own, sums, row.columns, rows.data());
        sums += size_t{3} * row.columns;
      }
    }
    for (size_t p = 0; p < weights.size(); ++p)
      add_sh_error_to_sites(weights[p], row.coefficients,
                            &sh_error_by_patch_[3 * p * row.coefficients]);
  }

  const World& world_;
  const BlockToTrace& block_;
  std::vector<Vec4>& by_patch_;  // by depth, patch, corner and column
  TracedBlock& result_;
  std::vector<PatchWeights> weights_;
  std::vector<float> sh_error_;  // by site
  std::vector<float> sh_error_by_patch_;
};

}  // namespace vbake::kernel
