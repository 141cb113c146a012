// Runs transport.h on the CPU, over one patch's samples at a time: their rays start together, so
// the tree's nodes and the patch's sums stay in the first-level cache.
#include "kernels/cpu/trace_block.h"

#include <algorithm>

#include "kernels/cpu/known_row.h"
#include "kernels/transport.h"

namespace vbake::kernel {
namespace {

class BlockTracer {
 public:
  BlockTracer(const World& world, const BlockToTrace& block, TracedBlock& result)
      : world_(world),
        block_(block),
        result_(result),
        taken_(block.patches.size()),
        taken_at_point_(block.sites),
        moments_(3 * block.patches.size()),
        drift_(3 * block.patches.size() * world.is.row.coefficients) {
    result.rays = 0;
    result.patch_sums.assign(
        block.patches.size() * (world.is.bounces + 1) * 3 * world.is.row.columns, Vec4{});
    result.links.resize(world.is.bounces);
    for (std::vector<Link>& links : result.links) links.clear();
  }

  void run(Isa isa) {
    std::vector<float> needs(block_.sites, VB_PILOT_NEED);
    for (const bool pilot : {true, false}) {
      if (!pilot) needs = measure_needs();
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
  Vec4* sums_of(size_t patch, uint depth) {
    return &result_
                .patch_sums[(patch * (world_.is.bounces + 1) + depth) * 3 * world_.is.row.columns];
  }

  float* drift_of(size_t patch, size_t corner) {
    return &drift_[(3 * patch + corner) * world_.is.row.coefficients];
  }

  const Surface& surface_of(const Patch& patch) const {
    return world_.surfaces[world_.triangles[patch.triangle].surface];
  }

  void trace_patch(const World& world, uint p, const std::vector<float>& needs) {
    const Patch& patch = block_.patches[p];
    const Vec3 need = vec3(needs[patch.site[0]], needs[patch.site[1]], needs[patch.site[2]]);
    const float budget = static_cast<float>(block_.samples) * surface_of(patch).sample_factor;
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
    const uint seed = mix_bits(block_.seed + sequence);
    for (uint index = first; index < first + count; ++index) {
      LightPath path = start_path(&world, &world.triangles[patch.triangle],
                                  patch_point(&world, &patch, seed, index), seed, index);
      tally_start(&world, &path, drift_of(p, 0));
      uint target = VB_NONE;
      while (extend_path(&world, &path, sums_of(p, path.depth), &target)) {
      }
      if (target != VB_NONE)
        result_.links[path.depth].push_back(make_link(&world, &path, p, target));
      add_to_corners(corner_weights(path.place[0], path.place[1]), pilot_moments(&path), 1,
                     &moments_[size_t{3} * p]);
      result_.rays += path.rays;
    }
  }

  // Each patch weighs by its share, however many samples it took.
  std::vector<Spread> weigh_patches() const {
    std::vector<Spread> spreads(block_.patches.size());
    for (size_t p = 0; p < spreads.size(); ++p) {
      for (size_t corner = 0; corner < 3; ++corner) {
        spreads[p].site[corner] = block_.patches[p].site[corner];
        spreads[p].scale[corner] = block_.patches[p].share[corner] / static_cast<float>(taken_[p]);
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
        const float scale = result_.spreads[p].scale[corner] /= totals[site].x;
        if (scale > 0) spinning[site] = surface_of(block_.patches[p]).wheel != 0;
        for (uint k = 0; k < coefficients; ++k)
          drift[site * coefficients + k] += scale * drift_of(p, corner)[k];
      }
    }

    result_.light.resize(world_.is.bounces + 1);
    for (uint depth = 0; depth <= world_.is.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.spreads.size(); ++p) {
        spread_sums(&result_.spreads[p], sums_of(p, depth), columns, rows.data());
      }
    }
    for (size_t site = 0; site < block_.sites; ++site) {
      remove_drift(&world_, &drift[site * coefficients], spinning[site],
                   &result_.light[0][site * columns]);
    }
  }

  const World& world_;
  const BlockToTrace& block_;
  TracedBlock& result_;

  std::vector<uint> taken_;           // samples so far, by patch
  std::vector<uint> taken_at_point_;  // by site
  std::vector<Vec4> moments_;         // by patch and corner
  std::vector<float> drift_;
};

}  // namespace

void trace_block(const World& world, Isa isa, const BlockToTrace& block, TracedBlock& result) {
  BlockTracer(world, block, result).run(isa);
}

}  // namespace vbake::kernel
