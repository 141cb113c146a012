// Runs transport.h on the CPU, over one patch's samples at a time: their rays start together, so
// the BVH's nodes and the patch's sums stay in the first-level cache.
#include "kernels/cpu/trace_block.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "kernels/block_plan.h"
#include "kernels/cpu/specialized_constants.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/transport.h"

namespace vbake::kernel {
namespace {

constexpr uint kPathsAtOnce = 16;
constexpr uint kSamplesPerFlush = 256;  // longer float sums would lose precision

void add_hats(const HatSums& more, HatSums& sums) {
  for (size_t corner = 0; corner < 3; ++corner) {
    sums.hats[corner] += more.hats[corner];
    sums.pairs[corner] += more.pairs[corner];
    sums.imbalances[corner] += more.imbalances[corner];
  }
}

class BlockTracer {
 public:
  BlockTracer(const World& world, const BlockToTrace& block, std::vector<Vec4>& sums,
              TracedBlock& result)
      : world_(world),
        block_(block),
        plan_(world, block),
        sums_(sums),
        result_(result),
        sums_per_patch_(size_t{world.constants.bounces + 1} * 3 * world.constants.row.columns),
        sh_error_(3 * block.patches.size() * world.constants.row.coefficients),
        flushed_(sums_per_patch_ + 3) {
    sums.assign(block.patches.size() * sums_per_patch_, Vec4{});
    result.reset(world.constants.bounces);
  }

  void run(Isa isa) {
    while (plan_.next_round()) {
      run_with(isa, [&] {
        with_specialized_constants(world_.constants, [&](Constants constants) {
          World world = world_;
          world.constants = constants;
          for (uint p = 0; p < block_.patches.size(); ++p) trace_patch(world, p);
        });
      });
    }
    run_with(isa, [&] { make_rows(); });
  }

 private:
  Vec4* sums_of(size_t patch, uint depth) {
    return &sums_[patch * sums_per_patch_ + size_t{depth} * 3 * world_.constants.row.columns];
  }

  float* sh_error_of(size_t patch, size_t corner) {
    return &sh_error_[(3 * patch + corner) * world_.constants.row.coefficients];
  }

  // Starts the paths of the run's next samples, and returns how many.
  uint start_paths(const World& world, const Patch& patch, Run& run) {
    uint count = 0;
    const Triangle triangle = world.triangles[patch.triangle];
    const auto start = [&](Vec3 at, uint point) {
      // Built in place: a copy would wait for the stores that filled it.
      LightPath& path = *new (&paths_[count++])
                            LightPath(start_path(&world, &triangle, at, run.seed, run.next++));
      path.half_sign = half_sign_of(run.seed, run.middle, point);
    };
    while (run.next < run.end && count < kPathsAtOnce)
      start(patch_point(&world, &patch, run.seed, run.next), run.next);
    for (; run.next_point < run.points && count + VB_SAMPLES_PER_POINT <= kPathsAtOnce;
         ++run.next_point) {
      const Vec3 at = patch_point(&world, &patch, run.seed, run.next_point);
      uint rays = 0;
      const bool kept = keeps_point(&world, &patch, at, run.seed, run.next_point, &rays);
      for (uint i = 0; kept && i < VB_SAMPLES_PER_POINT; ++i) start(at, run.next_point);
      result_.rays += rays;
    }
    return count;
  }

  void trace_patch(const World& world, uint p) {
    const Patch& patch = block_.patches[p];
    Run run = plan_.plan_run(p);
    bool has_flushed = false;
    uint unflushed = 0;
    while (const uint count = start_paths(world, patch, run)) {
      for (uint i = 0; i < count; ++i) tally_sh_error(&world, &paths_[i], sh_error_of(p, 0));
      for (uint i = 0; i < count; ++i) follow_path(world, p, paths_[i]);
      HatSums hats{};
      for (uint i = 0; i < count; ++i) tally_hats(&paths_[i], &hats);
      add_hats(hats, plan_.hat_sums_of(p));
      if ((unflushed += count) < kSamplesPerFlush) continue;
      flush_sums(p);
      has_flushed = true;
      unflushed = 0;
    }
    if (has_flushed) restore_flushed_sums(p);
  }

  void follow_path(const World& world, uint p, LightPath& path) {
    uint target = VB_NONE;
    while (extend_path(&world, &path, sums_of(p, path.depth), &target)) {
    }
    if (target != VB_NONE) result_.links[path.depth].push_back(make_link(&world, &path, p, target));
    add_to_corners(path.hats, pilot_moments(&path), 1, plan_.moments_of(p));
    result_.rays += path.rays;
  }

  Vec4& sum_of(size_t p, size_t i) { return i < 3 ? plan_.moments_of(p)[i] : sums_of(p, 0)[i - 3]; }

  void flush_sums(uint p) {
    for (size_t i = 0; i < flushed_.size(); ++i)
      flushed_[i] = flushed_[i] + std::exchange(sum_of(p, i), {});
  }

  void restore_flushed_sums(uint p) {
    for (size_t i = 0; i < flushed_.size(); ++i)
      sum_of(p, i) = sum_of(p, i) + std::exchange(flushed_[i], {});
  }

  void make_rows() {
    const uint coefficients = world_.constants.row.coefficients;
    const uint columns = world_.constants.row.columns;
    plan_.finish(result_);
    for (uint depth = 0; depth <= world_.constants.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.patch_weights.size(); ++p)
        add_patch_to_sites(&result_.patch_weights[p], sums_of(p, depth), columns, rows.data());
    }

    std::vector<float> sh_error(size_t{block_.sites} * coefficients);
    for (size_t p = 0; p < result_.patch_weights.size(); ++p) {
      const PatchWeights& weights = result_.patch_weights[p];
      for (size_t corner = 0; corner < 3; ++corner) {
        for (uint k = 0; k < coefficients; ++k)
          sh_error[weights.site[corner] * coefficients + k] +=
              weights.scale[corner] * sh_error_of(p, corner)[k];
      }
    }
    const std::vector<bool> spinning = plan_.spinning_sites();
    for (size_t site = 0; site < block_.sites; ++site)
      apply_control_variate(&world_, &sh_error[site * coefficients], spinning[site],
                            &result_.light[0][site * columns]);
  }

  const World& world_;
  const BlockToTrace& block_;
  BlockPlan plan_;
  std::vector<Vec4>& sums_;  // by patch, depth and corner
  TracedBlock& result_;
  size_t sums_per_patch_;
  std::vector<float> sh_error_;
  std::vector<Vec4> flushed_;

  std::array<LightPath, kPathsAtOnce> paths_{};
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
                 TracedBlock& result) {
  BlockTracer(world, block, scratch, result).run(isa);
}

}  // namespace vbake::kernel
