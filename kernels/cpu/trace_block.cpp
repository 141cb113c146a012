// Runs the stages of transport.h on the CPU, over one patch's samples at a time: their rays start
// together, so the tree's nodes and the patch's sums stay in the first-level cache.
#include "kernels/cpu/trace_block.h"

#include <algorithm>
#include <array>

#include "kernels/budget.h"
#include "kernels/cpu/row_width.h"
#include "kernels/tally.h"

namespace vbake::kernel {
namespace {

constexpr uint kBatch = 64;

template <class Width>
class BlockTracer {
 public:
  BlockTracer(const World& world, const RayTree& tree, const BlockToTrace& block, Width width,
              TracedBlock& result)
      : world_(world),
        tree_(tree),
        block_(block),
        width_(width),
        result_(result),
        taken_(block.patches.size()),
        taken_at_point_(block.sites),
        moments_(3 * block.patches.size()),
        drift_(3 * block.patches.size() * width.coefficients()) {
    result.rays = 0;
    result.patch_sums.assign(block.patches.size() * (world.bounces + 1) * 3 * width.columns(),
                             Vec4{});
    result.links.resize(world.bounces);
    for (std::vector<Link>& links : result.links) links.clear();
  }

  void run() {
    std::vector<float> needs(block_.sites, VB_PILOT_NEED);
    for (const bool pilot : {true, false}) {
      if (!pilot) needs = measure_needs();
      for (uint p = 0; p < block_.patches.size(); ++p) {
        const Patch& patch = block_.patches[p];
        const Vec3 need = vec3(needs[patch.site[0]], needs[patch.site[1]], needs[patch.site[2]]);
        const uint wanted = patch_samples(&patch, need, block_.samples);
        while (taken_[p] < wanted) trace_batch(p, std::min(wanted - taken_[p], kBatch));
      }
    }
    resolve();
  }

 private:
  Vec4* sums_of(size_t patch, uint depth) {
    return &result_.patch_sums[(patch * (world_.bounces + 1) + depth) * 3 * width_.columns()];
  }

  float* drift_of(size_t patch, size_t corner) {
    return &drift_[(3 * patch + corner) * width_.coefficients()];
  }

  void start_batch(uint p, uint count) {
    const Patch& patch = block_.patches[p];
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
    for (uint i = 0; i < count; ++i) {
      paths_[i] = start_path(&world_, &patch, seed, first + i);
      signals_[i] = 0;
    }
    for (uint i = 0; i < count; ++i) tally_start(&paths_[i], width_.coefficients(), drift_of(p, 0));
  }

  void trace_batch(uint p, uint count) {
    start_batch(p, count);
    for (uint depth = 0; count > 0; ++depth) {
      if (world_.has_sun) gather_sun(p, count, depth);
      for (uint i = 0; i < count; ++i) rays_[i] = aim_path(&world_, &paths_[i]);
      traverse(count, depth == world_.bounces);
      count = advance(p, count, depth);
    }
  }

  void gather_sun(uint p, uint count, uint depth) {
    for (uint i = 0; i < count; ++i) {
      Ray ray;
      const float cosine = aim_at_sun(&world_, &paths_[i], &ray);
      if (cosine == 0) continue;
      ++result_.rays;
      if (tree_.is_blocked(ray)) continue;
      tally_sun(&paths_[i], depth, cosine, width_.columns(), sums_of(p, depth));
      signals_[i] += sun_signal(&paths_[i], cosine);
    }
  }

  void traverse(uint count, bool last) {
    for (uint i = 0; i < count; ++i) {
      const Ray& ray = rays_[i];
      hits_[i].triangle = VB_NONE;
      if (ray.end == 0 || (last && ray.end != VB_FAR)) continue;  // the ground decides
      ++result_.rays;
      if (!last) {
        hits_[i] = tree_.closest_hit(ray);
      } else if (tree_.is_blocked(ray)) {
        hits_[i].triangle = 0;
      }
    }
  }

  // Moves the paths that go on to the front, and returns how many they are.
  uint advance(uint p, uint count, uint depth) {
    uint alive = 0;
    for (uint i = 0; i < count; ++i) {
      LightPath& path = paths_[i];
      uint target = 0;
      const Outcome outcome = advance_path(&world_, &path, &rays_[i], &hits_[i], depth, &target);
      if (outcome == kBounced) {
        paths_[alive] = path;
        signals_[alive++] = signals_[i];
        continue;
      }
      if (outcome == kEscaped)
        tally_sky(&path, depth, width_.coefficients(), width_.columns(), sums_of(p, depth));
      if (outcome == kLinked) result_.links[depth].push_back(make_link(&path, p, target));
      const Vec4 moments =
          pilot_moments(signals_[i] + path_signal(&path, outcome, depth), depth + 1);
      add_to_corners(corner_weights(path.place[0], path.place[1]), moments, 1,
                     &moments_[size_t{3} * p]);
    }
    return alive;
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
    const uint coefficients = width_.coefficients();
    const uint columns = width_.columns();
    // Dividing by the weights that were drawn, not by their mean, makes even light exact.
    result_.spreads = weigh_patches();
    const std::vector<Vec4> totals = sum_moments(result_.spreads);
    std::vector<float> drift(size_t{block_.sites} * coefficients);
    for (size_t p = 0; p < result_.spreads.size(); ++p) {
      for (size_t corner = 0; corner < 3; ++corner) {
        const size_t site = result_.spreads[p].site[corner];
        const float scale = result_.spreads[p].scale[corner] /= totals[site].x;
        for (uint k = 0; k < coefficients; ++k)
          drift[site * coefficients + k] += scale * drift_of(p, corner)[k];
      }
    }

    result_.light.resize(world_.bounces + 1);
    for (uint depth = 0; depth <= world_.bounces; ++depth) {
      std::vector<Vec4>& rows = result_.light[depth];
      rows.assign(size_t{block_.sites} * columns, Vec4{});
      for (size_t p = 0; p < result_.spreads.size(); ++p) {
        spread_sums(&result_.spreads[p], sums_of(p, depth), columns, rows.data());
      }
    }
    for (size_t site = 0; site < block_.sites; ++site) {
      remove_drift(&drift[site * coefficients], coefficients, &result_.light[0][site * columns]);
    }
  }

  const World& world_;
  const RayTree& tree_;
  const BlockToTrace& block_;
  Width width_;
  TracedBlock& result_;

  std::vector<uint> taken_;           // samples so far, by patch
  std::vector<uint> taken_at_point_;  // by site
  std::vector<Vec4> moments_;         // by patch and corner
  std::vector<float> drift_;

  std::array<LightPath, kBatch> paths_{};
  std::array<float, kBatch> signals_{};
  std::array<Ray, kBatch> rays_{};
  std::array<Hit, kBatch> hits_{};
};

}  // namespace

void trace_block(const World& world, const RayTree& tree, Isa isa, const BlockToTrace& block,
                 TracedBlock& result) {
  with_row_width({world.coefficients, column_count(&world)}, [&](auto width) {
    run_with(isa, [&] { BlockTracer(world, tree, block, width, result).run(); });
  });
}

}  // namespace vbake::kernel
