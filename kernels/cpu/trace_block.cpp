// Runs transport.h on the CPU, over one patch's samples at a time: their rays start together, so
// the tree's nodes and the patch's sums stay in the first-level cache.
#include "kernels/cpu/trace_block.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/block_plan.h"
#include "kernels/cpu/known_row.h"
#include "kernels/transport/survey.h"
#include "kernels/transport/transport.h"

namespace vbake::kernel {
namespace {

constexpr uint kBatch = 16;
constexpr uint kSamplesPerCarry = 256;  // float sums of many more would lose their last places

class BlockTracer {
 public:
  BlockTracer(const World& world, const BlockToTrace& block, std::vector<Vec4>& sums,
              TracedBlock& result)
      : world_(world),
        block_(block),
        plan_(world, block),
        sums_(sums),
        result_(result),
        sums_per_patch_(size_t{world.is.bounces + 1} * 3 * world.is.row.columns),
        drift_(3 * block.patches.size() * world.is.row.coefficients),
        carried_(sums_per_patch_ + 3) {
    sums.assign(block.patches.size() * sums_per_patch_, Vec4{});
    result.reset(world.is.bounces);
  }

  void run(Isa isa) {
    while (plan_.next_round()) {
      run_with(isa, [&] {
        with_known_row(world_.is, [&](Constants is) {
          World world = world_;
          world.is = is;
          for (uint p = 0; p < block_.patches.size(); ++p) trace_patch(world, p);
        });
      });
    }
    run_with(isa, [&] { make_rows(); });
  }

 private:
  Vec4* sums_of(size_t patch, uint depth) {
    return &sums_[patch * sums_per_patch_ + size_t{depth} * 3 * world_.is.row.columns];
  }

  float* drift_of(size_t patch, size_t corner) {
    return &drift_[(3 * patch + corner) * world_.is.row.coefficients];
  }

  // Returns how many of `places_` it filled.
  uint place_samples(const World& world, const Patch& patch, Run& run) {
    uint count = 0;
    if (!block_.seen) {
      count = std::min(run.end - run.next, kBatch);
      for (uint i = 0; i < count; ++i)
        places_[i] = patch_point(&world, &patch, run.seed, run.next + i);
    }
    for (; run.next_point < run.points && count + VB_SAMPLES_PER_POINT <= kBatch;
         ++run.next_point) {
      const Vec3 at = patch_point(&world, &patch, run.seed, run.next_point);
      uint rays = 0;
      if (keeps_point(&world, &patch, at, run.seed, run.next_point, &rays)) {
        std::fill_n(&places_[count], VB_SAMPLES_PER_POINT, at);
        count += VB_SAMPLES_PER_POINT;
      }
      result_.rays += rays;
    }
    return count;
  }

  void trace_patch(const World& world, uint p) {
    const Patch& patch = block_.patches[p];
    const Triangle& triangle = world.triangles[patch.triangle];
    Run run = plan_.plan_run(p);
    Overlap overlap{};
    bool carrying = false;
    uint uncarried = 0;
    while (const uint count = place_samples(world, patch, run)) {
      for (uint i = 0; i < count; ++i)
        paths_[i] = start_path(&world, &triangle, places_[i], run.seed, run.next + i);
      for (uint i = 0; i < count; ++i) tally_start(&world, &paths_[i], drift_of(p, 0));
      for (uint i = 0; i < count; ++i) follow_path(world, p, paths_[i]);
      for (uint i = 0; i < count && block_.seen; ++i) tally_overlap(&paths_[i], &overlap);
      run.next += count;
      if ((uncarried += count) < kSamplesPerCarry) continue;
      carry_sums(p);
      carrying = true;
      uncarried = 0;
    }
    if (carrying) return_sums(p);
    plan_.keep_overlap(p, overlap, result_);
  }

  void follow_path(const World& world, uint p, LightPath& path) {
    uint target = VB_NONE;
    while (extend_path(&world, &path, sums_of(p, path.depth), &target)) {
    }
    if (target != VB_NONE) result_.links[path.depth].push_back(make_link(&world, &path, p, target));
    add_to_corners(corner_weights(path.place[0], path.place[1]), pilot_moments(&path), 1,
                   plan_.moments_of(p));
    result_.rays += path.rays;
  }

  Vec4& sum_of(size_t p, size_t i) { return i < 3 ? plan_.moments_of(p)[i] : sums_of(p, 0)[i - 3]; }

  void carry_sums(uint p) {
    for (size_t i = 0; i < carried_.size(); ++i)
      carried_[i] = carried_[i] + std::exchange(sum_of(p, i), {});
  }

  void return_sums(uint p) {
    for (size_t i = 0; i < carried_.size(); ++i)
      sum_of(p, i) = sum_of(p, i) + std::exchange(carried_[i], {});
  }

  void make_rows() {
    const uint coefficients = world_.is.row.coefficients;
    const uint columns = world_.is.row.columns;
    plan_.finish(result_);
    for (uint depth = 0; depth <= world_.is.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.spreads.size(); ++p)
        spread_sums(&result_.spreads[p], sums_of(p, depth), columns, rows.data());
    }

    std::vector<float> drift(size_t{block_.sites} * coefficients);
    for (size_t p = 0; p < result_.spreads.size(); ++p) {
      const Spread& spread = result_.spreads[p];
      for (size_t corner = 0; corner < 3; ++corner) {
        for (uint k = 0; k < coefficients; ++k)
          drift[spread.site[corner] * coefficients + k] +=
              spread.scale[corner] * drift_of(p, corner)[k];
      }
    }
    const std::vector<bool> spinning = plan_.spinning_sites();
    for (size_t site = 0; site < block_.sites; ++site)
      remove_drift(&world_, &drift[site * coefficients], spinning[site],
                   &result_.light[0][site * columns]);
  }

  const World& world_;
  const BlockToTrace& block_;
  BlockPlan plan_;
  std::vector<Vec4>& sums_;  // by patch, depth and corner
  TracedBlock& result_;
  size_t sums_per_patch_;
  std::vector<float> drift_;
  std::vector<Vec4> carried_;

  std::array<Vec3, kBatch> places_{};
  std::array<LightPath, kBatch> paths_{};
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
                 TracedBlock& result) {
  BlockTracer(world, block, scratch, result).run(isa);
}

}  // namespace vbake::kernel
