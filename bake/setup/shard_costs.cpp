#include "bake/setup/shard_costs.h"

#include <glm/geometric.hpp>

#include "bake/parallel.h"
#include "kernels/cpu/trace_block.h"

namespace vbake {
namespace {

constexpr size_t kPatchesPerPick = 128;
constexpr float kSamplesPerPick = 12;
// Rough, from the times of shards of two cars. A ray that hits costs more than a miss.
constexpr double kRaysPerLink = 1;
constexpr double kRaysPerPatch = 2;
// The surface fit's rays take less time than the area means', as measured on two cars and a room.
constexpr double kCostOfSeenRay = 0.85;
// The size of a shard, over that of one in the round before.
constexpr double kTaper = 0.3;

// The samples or points that a patch takes for each sample of the budget. A patch takes at least
// one in all.
double expected_samples(const kernel::Patch& patch, const kernel::BlockToTrace& block) {
  return std::max(block.seen ? patch.points : glm::length(from_kernel(patch.share)),
                  1 / block.samples);
}

// Picks patches in proportion to their expected samples. Each pick becomes a site of its own, for
// which expected_samples is 1.
std::vector<kernel::Patch> pick_patches(const kernel::BlockToTrace& block, double step) {
  std::vector<kernel::Patch> picks;
  double accumulated = step / 2;
  for (const kernel::Patch& patch : block.patches) {
    accumulated += expected_samples(patch, block);
    while (accumulated >= step) {
      accumulated -= step;
      kernel::Patch pick = patch;
      std::fill_n(pick.site, 3, static_cast<uint32_t>(picks.size()));
      store(glm::normalize(from_kernel(patch.share)), pick.share);
      pick.points = 1;
      // A pilot sets the samples of the patches beside it, so such a site needs two.
      for (float& share : pick.share) share /= block.has_pilot ? 2 : 1;
      picks.insert(picks.end(), block.has_pilot ? 2 : 1, pick);
    }
  }
  return picks;
}

}  // namespace

BlockCosts estimate_costs(const Mesh& mesh, const BlockedMesh& blocked,
                          std::span<const TrianglePlan> plans, Fit fit, kernel::World world,
                          kernel::Isa isa) {
  Settings defaults;
  defaults.fit = fit;
  defaults.samples = kUsualSamples;
  kernel::Constants plain{};
  plain.row = {1, VB_NONE, 1, 0, VB_NONE, 1, 2};
  plain.bounces = world.constants.bounces > 0 ? defaults.bounces : 0;
  plain.brightness = 1;
  plain.has_layers = world.constants.has_layers;
  plain.eyes = world.constants.eyes;
  world.constants = plain;

  std::vector<float> costs(blocked.triangles.size());
  std::atomic<uint64_t> rays = 0;
  parallel_for(costs.size(), [&](size_t b) {
    kernel::BlockToTrace block =
        plan_block(defaults, blocked.table, static_cast<uint32_t>(b),
                   make_patches(mesh, blocked.table.blocks[b], blocked.triangles[b], plans));
    const size_t patches = block.patches.size();
    double expected = 0;
    for (const kernel::Patch& patch : block.patches) expected += expected_samples(patch, block);
    if (expected == 0) return;
    const size_t picks = patches / kPatchesPerPick + 1;
    const double step = expected / static_cast<double>(picks);
    const double scale = step * block.samples / kSamplesPerPick;
    block.patches = pick_patches(block, step);
    block.sites = static_cast<uint32_t>(block.patches.size());
    block.samples = kSamplesPerPick;

    std::vector<kernel::Vec4> scratch;
    kernel::TracedBlock traced;
    kernel::trace_block(world, isa, block, scratch, traced);
    auto cost = static_cast<double>(traced.rays);
    for (const auto& links : traced.links) cost += kRaysPerLink * static_cast<double>(links.size());
    if (block.seen) cost *= kCostOfSeenRay;
    costs[b] = static_cast<float>(scale * cost + kRaysPerPatch * static_cast<double>(patches));
    rays += traced.rays;
  });
  return {costs, rays};
}

std::vector<Range> cut_shards(std::span<const float> costs, uint32_t shards, uint32_t rounds) {
  std::vector<double> ends(shards);
  for (uint32_t shard = 0; shard < shards; ++shard)
    ends[shard] = std::pow(kTaper, shard * rounds / shards);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  std::vector<Range> cuts(shards);
  uint32_t block = 0;
  double before = 0;
  for (uint32_t shard = 0; shard < shards; ++shard) {
    const double end = total * ends[shard] / ends.back();
    cuts[shard].first = block;
    const uint32_t later_shards = shards - shard - 1;
    const auto takes_block = [&] {
      if (later_shards == 0 || block == cuts[shard].first) return true;
      return block + later_shards < costs.size() && before + costs[block] / 2 < end;
    };
    while (block < costs.size() && takes_block()) before += costs[block++];
    cuts[shard].count = block - cuts[shard].first;
  }
  return cuts;
}

}  // namespace vbake
