// Runs transport.h on the CPU, over one patch's samples at a time: their rays start together, so
// the tree's nodes and the patch's sums stay in the first-level cache.
#include "kernels/cpu/trace_block.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/cpu/known_row.h"
#include "kernels/seen.h"
#include "kernels/transport.h"

namespace vbake::kernel {
namespace {

constexpr uint kBatch = 16;
constexpr uint kSamplesPerCarry = 256;  // float sums of many more would lose their last places

class BlockTracer {
 public:
  BlockTracer(const World& world, const BlockToTrace& block, TracedBlock& result)
      : world_(world),
        block_(block),
        result_(result),
        sums_per_patch_(size_t{world.is.bounces + 1} * 3 * world.is.row.columns),
        taken_(block.patches.size()),
        sample_weights_(block.patches.size()),
        taken_at_point_(block.sites),
        moments_(3 * block.patches.size()),
        drift_(3 * block.patches.size() * world.is.row.coefficients),
        carried_(sums_per_patch_ + 3) {
    result.rays = 0;
    result.patch_sums.assign(block.patches.size() * sums_per_patch_, Vec4{});
    result.overlaps.clear();
    result.links.resize(world.is.bounces);
    for (std::vector<Link>& links : result.links) links.clear();
  }

  void run(Isa isa) {
    std::vector<float> needs(block_.sites, VB_PILOT_NEED);
    for (int round = block_.seen ? 1 : 0; round < 2; ++round) {
      if (round == 1 && !block_.seen) needs = measure_needs();
      run_with(isa, [&] {
        with_known_row(world_.is, [&](Constants is) {
          World world = world_;
          world.is = is;
          for (uint p = 0; p < block_.patches.size(); ++p) trace_patch(world, p, needs);
        });
      });
    }
    run_with(isa, [&] { resolve(); });
  }

 private:
  // A patch's samples that are still to be traced.
  struct Run {
    uint seed = 0;
    uint next = 0;
    uint end = 0;
    uint next_point = 0;  // the surface fit tries points, and takes several samples from some
    uint points = 0;
  };

  Vec4* sums_of(size_t patch, uint depth) {
    return &result_.patch_sums[patch * sums_per_patch_ + size_t{depth} * 3 * world_.is.row.columns];
  }

  float* drift_of(size_t patch, size_t corner) {
    return &drift_[(3 * patch + corner) * world_.is.row.coefficients];
  }

  const Surface& surface_of(const Patch& patch) const {
    return world_.surfaces[world_.triangles[patch.triangle].surface];
  }

  Run plan_run(uint p, const std::vector<float>& needs) {
    const Patch& patch = block_.patches[p];
    const float budget = block_.samples * surface_of(patch).sample_factor;
    if (block_.seen)
      return {mix_bits(block_.seed + patch.triangle), 0, 0, 0, patch_points(&patch, budget)};
    const Vec3 need = vec3(needs[patch.site[0]], needs[patch.site[1]], needs[patch.site[2]]);
    const uint count = std::max(patch_samples(&patch, need, budget), taken_[p]) - taken_[p];
    uint sequence = p;
    uint first = taken_[p];
    // The patches around one point share a sequence, so that their directions spread evenly
    // together.
    if (patch.inset > 0) {
      sequence = patch.site[std::max_element(patch.share, patch.share + 3) - patch.share];
      first = taken_at_point_[sequence];
      taken_at_point_[sequence] += count;
    }
    taken_[p] += count;
    sample_weights_[p] = 1 / static_cast<float>(taken_[p]);
    return {mix_bits(block_.seed + sequence), first, first + count};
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

  void trace_patch(const World& world, uint p, const std::vector<float>& needs) {
    const Patch& patch = block_.patches[p];
    const Triangle& triangle = world.triangles[patch.triangle];
    Run run = plan_run(p, needs);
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
    if (block_.seen) keep_overlap(p, run, overlap);
  }

  void follow_path(const World& world, uint p, LightPath& path) {
    uint target = VB_NONE;
    while (extend_path(&world, &path, sums_of(p, path.depth), &target)) {
    }
    if (target != VB_NONE) result_.links[path.depth].push_back(make_link(&world, &path, p, target));
    add_to_corners(corner_weights(path.place[0], path.place[1]), pilot_moments(&path), 1,
                   &moments_[size_t{3} * p]);
    result_.rays += path.rays;
  }

  Vec4& sum_of(size_t p, size_t i) { return i < 3 ? moments_[3 * p + i] : sums_of(p, 0)[i - 3]; }

  void carry_sums(uint p) {
    for (size_t i = 0; i < carried_.size(); ++i)
      carried_[i] = carried_[i] + std::exchange(sum_of(p, i), {});
  }

  void return_sums(uint p) {
    for (size_t i = 0; i < carried_.size(); ++i)
      sum_of(p, i) = sum_of(p, i) + std::exchange(carried_[i], {});
  }

  // Once for each triangle: in the block of its first corner.
  void keep_overlap(uint p, const Run& run, Overlap overlap) {
    const Patch& patch = block_.patches[p];
    const Triangle& triangle = world_.triangles[patch.triangle];
    sample_weights_[p] = patch.ceiling / static_cast<float>(run.points);
    if (run.next == 0 || patch.share[0] == 0) return;
    for (size_t corner = 0; corner < 3; ++corner)
      overlap.site[corner] = world_.vertices[triangle.vertex[corner]].site;
    overlap.weight = sample_weights_[p] * doubled_area(&world_, &triangle);
    if (overlap.weight > 1e-30F) result_.overlaps.push_back(overlap);
  }

  // Each patch weighs by its share, however many samples it took.
  std::vector<Spread> weigh_patches() const {
    std::vector<Spread> spreads(block_.patches.size());
    for (size_t p = 0; p < spreads.size(); ++p) {
      for (size_t corner = 0; corner < 3; ++corner) {
        spreads[p].site[corner] = block_.patches[p].site[corner];
        spreads[p].scale[corner] = block_.patches[p].share[corner] * sample_weights_[p];
      }
    }
    return spreads;
  }

  std::vector<Vec4> sum_moments(const std::vector<Spread>& spreads) const {
    std::vector<Vec4> moments(block_.sites);
    for (size_t p = 0; p < spreads.size(); ++p)
      spread_sums(&spreads[p], &moments_[3 * p], 1, moments.data());
    return moments;
  }

  std::vector<float> measure_needs() const {
    std::vector<float> needs;
    for (const Vec4& moments : sum_moments(weigh_patches())) needs.push_back(site_need(moments));
    return needs;
  }

  void resolve() {
    const uint coefficients = world_.is.row.coefficients;
    const uint columns = world_.is.row.columns;
    // Dividing by the weights that were drawn, not by their mean, makes even light exact.
    result_.spreads = weigh_patches();
    const std::vector<Vec4> totals = sum_moments(result_.spreads);
    std::vector<float> drift(size_t{block_.sites} * coefficients);
    std::vector<bool> spinning(block_.sites);
    for (size_t p = 0; p < result_.spreads.size(); ++p) {
      for (size_t corner = 0; corner < 3; ++corner) {
        const size_t site = result_.spreads[p].site[corner];
        float& scale = result_.spreads[p].scale[corner];
        scale = totals[site].x > 1e-30F ? scale / totals[site].x : 0;
        if (scale > 0) spinning[site] = surface_of(block_.patches[p]).wheel != 0;
        for (uint k = 0; k < coefficients; ++k)
          drift[site * coefficients + k] += scale * drift_of(p, corner)[k];
      }
    }

    result_.light.resize(world_.is.bounces + 1);
    for (uint depth = 0; depth <= world_.is.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.spreads.size(); ++p)
        spread_sums(&result_.spreads[p], sums_of(p, depth), columns, rows.data());
    }
    for (size_t site = 0; site < block_.sites; ++site)
      remove_drift(&world_, &drift[site * coefficients], spinning[site],
                   &result_.light[0][site * columns]);
  }

  const World& world_;
  const BlockToTrace& block_;
  TracedBlock& result_;
  size_t sums_per_patch_;

  std::vector<uint> taken_;  // samples so far, by patch
  std::vector<float> sample_weights_;
  std::vector<uint> taken_at_point_;  // by site
  std::vector<Vec4> moments_;         // by patch and corner
  std::vector<float> drift_;
  std::vector<Vec4> carried_;

  std::array<Vec3, kBatch> places_{};
  std::array<LightPath, kBatch> paths_{};
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, TracedBlock& result) {
  BlockTracer(world, block, result).run(isa);
}

}  // namespace vbake::kernel
