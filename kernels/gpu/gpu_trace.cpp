// The host plans a chunk's samples as work items, and launches them in waves. Sums stay on the
// device until they are the sites' rows.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

#include "kernels/block_plan.h"
#include "kernels/gpu/gpu_lane.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {
namespace {

constexpr double kWaveSeconds = 0.1;  // a desktop's GPU watchdog allows 2 seconds

static_assert(sizeof(HatSums) <= (VB_SUMS_SH_ERROR - VB_SUMS_HATS) * sizeof(Vec4));

class ChunkTracer {
 public:
  ChunkTracer(const GpuState& state, DeviceBuffers& buffers, size_t& wave,
              std::span<const BlockToTrace> blocks, std::span<TracedBlock> results)
      : state_(state),
        constants_(state.world.constants),
        layout_(constants_),
        buffers_(buffers),
        wave_(wave),
        blocks_(blocks),
        results_(results) {
    std::vector<Patch> patches;
    for (uint b = 0; b < blocks.size(); ++b) {
      plans_.emplace_back(state.world, blocks[b]);
      results[b].reset(constants_.bounces);
      first_patches_.push_back(static_cast<uint>(patches.size()));
      patches.insert(patches.end(), blocks[b].patches.begin(), blocks[b].patches.end());
      patch_blocks_.resize(patches.size(), b);
    }
    patches_ = buffers.upload(DeviceBuffers::kPatches, patches);
    patch_sums_ = buffers.zeros(DeviceBuffers::kPatchSums, patches.size() * layout_.size);
    heads_ = buffers.zeros(DeviceBuffers::kHeads, patches.size() * VB_SUMS_HEAD);
  }

  void run() {
    std::vector<Vec4> heads;
    while (trace_round()) {
      heads = buffers_.download<Vec4>(DeviceBuffers::kHeads, patch_blocks_.size() * VB_SUMS_HEAD);
      for (uint p = 0; p < patch_blocks_.size(); ++p)
        std::copy_n(&heads[size_t{p} * VB_SUMS_HEAD], 3,
                    plans_[patch_blocks_[p]].moments_of(index_in_block(p)));
    }
    for (uint p = 0; p < patch_blocks_.size(); ++p)
      std::memcpy(&plans_[patch_blocks_[p]].hat_sums_of(index_in_block(p)),
                  &heads[size_t{p} * VB_SUMS_HEAD + VB_SUMS_HATS], sizeof(HatSums));
    make_rows();
  }

 private:
  uint index_in_block(uint patch) const { return patch - first_patches_[patch_blocks_[patch]]; }

  bool trace_round() {
    std::vector<WorkItem> items;
    std::vector<PointTrial> trials;
    bool any = false;
    for (size_t b = 0; b < blocks_.size(); ++b) {
      if (!plans_[b].next_round()) continue;
      any = true;
      for (uint p = 0; p < blocks_[b].patches.size(); ++p) {
        const Run run = plans_[b].plan_run(p);
        for (uint i = run.next; i < run.end; i += VB_ITEM_SAMPLES)
          items.push_back({first_patches_[b] + p, run.seed, i,
                           std::min(run.end - i, VB_ITEM_SAMPLES), run.middle, 0, 0});
        for (uint i = 0; i < run.points; i += VB_TRIAL_POINTS)
          trials.push_back({first_patches_[b] + p, run.seed, i,
                            std::min(run.points - i, VB_TRIAL_POINTS), run.middle});
      }
    }
    in_waves<PointTrial>(trials,
                         [&](std::span<const PointTrial> wave) { try_points(wave, items); });
    in_waves<WorkItem>(items, [&](std::span<const WorkItem> wave) { trace_wave(wave); });
    return any;
  }

  template <class Item, class Launch>
  void in_waves(std::span<const Item> items, const Launch& launch) {
    const size_t max_items =
        std::max<size_t>(state_.lane_memory / (layout_.size * sizeof(Vec4)), VB_GROUP_SIZE);
    while (!items.empty()) {
      const size_t count = std::min({items.size(), wave_, max_items});
      const auto start = std::chrono::steady_clock::now();
      launch(items.first(count));
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      if (took.count() > kWaveSeconds)
        wave_ = std::max<size_t>(wave_ / 2, size_t{16} * VB_GROUP_SIZE);
      if (took.count() < kWaveSeconds / 2 && count == wave_) wave_ *= 2;
      items = items.subspan(count);
    }
  }

  // Adds work items for the points that are kept.
  void try_points(std::span<const PointTrial> trials, std::vector<WorkItem>& items) {
    buffers_.launch("try_points", trials.size(), state_.world_arguments, patches_,
                    buffers_.upload(DeviceBuffers::kItems, trials),
                    buffers_.reserve<TrialResult>(DeviceBuffers::kResults, trials.size()));
    const auto outcomes = buffers_.download<TrialResult>(DeviceBuffers::kResults, trials.size());
    for (size_t t = 0; t < trials.size(); ++t) {
      const PointTrial& trial = trials[t];
      results_[patch_blocks_[trial.patch]].rays += outcomes[t].rays;
      for (uint left = outcomes[t].kept; left != 0;) {
        const bool same_patch = !items.empty() && items.back().patch == trial.patch;
        const uint first_sample = same_patch ? items.back().first_sample + items.back().samples : 0;
        WorkItem item{trial.patch, trial.seed, first_sample, 0, trial.middle, trial.first_point, 0};
        for (; left != 0 && item.samples < VB_ITEM_SAMPLES; left &= left - 1) {
          item.kept |= 1U << std::countr_zero(left);
          item.samples += VB_SAMPLES_PER_POINT;
        }
        items.push_back(item);
      }
    }
  }

  void trace_wave(std::span<const WorkItem> items) {
    std::vector<ItemRun> runs;
    for (uint i = 0; i < items.size(); ++i) {
      if (runs.empty() || runs.back().patch != items[i].patch)
        runs.push_back({items[i].patch, i, 0});
      ++runs.back().items;
    }
    const Buffer& listed_runs = buffers_.upload(DeviceBuffers::kRuns, runs);
    const Buffer& listed_items = buffers_.upload(DeviceBuffers::kItems, items);
    const Buffer& partial_sums =
        buffers_.zeros(DeviceBuffers::kPartialSums, items.size() * layout_.size);
    buffers_.launch(
        "trace_items", items.size(), state_.world_arguments, patches_, listed_items, layout_.size,
        layout_.first_light, partial_sums,
        buffers_.reserve<ItemResult>(DeviceBuffers::kResults, items.size()),
        buffers_.zeros(DeviceBuffers::kLinkCount, 1),
        buffers_.reserve<LinkWithDepth>(DeviceBuffers::kLinks, items.size() * VB_ITEM_SAMPLES));
    buffers_.launch("add_item_sums", runs.size() * layout_.size, listed_runs, layout_.size,
                    partial_sums, patch_sums_, heads_);

    // Links arrive in the order that threads finished, and are put back in work item order.
    const auto outcomes = buffers_.download<ItemResult>(DeviceBuffers::kResults, items.size());
    const auto links = buffers_.download<LinkWithDepth>(
        DeviceBuffers::kLinks, buffers_.download<uint>(DeviceBuffers::kLinkCount, 1)[0]);
    for (size_t i = 0; i < items.size(); ++i) {
      TracedBlock& result = results_[patch_blocks_[items[i].patch]];
      result.rays += outcomes[i].rays;
      for (LinkWithDepth found :
           std::span(links).subspan(outcomes[i].first_link, outcomes[i].links)) {
        found.link.source |= index_in_block(items[i].patch);
        result.links.at(found.depth).push_back(found.link);
      }
    }
  }

  void make_rows() {
    std::vector<PatchWeights> patch_weights;
    std::vector<bool> spinning;
    for (size_t b = 0; b < blocks_.size(); ++b) {
      plans_[b].finish(results_[b]);
      for (const PatchWeights& weights : results_[b].patch_weights)
        patch_weights.push_back(shift_sites(weights, spinning.size()));
      for (const bool spins : plans_[b].spinning_sites()) spinning.push_back(spins);
    }
    TermsBySite by_site(spinning.size(), patch_weights);
    for (size_t s = 0; s < spinning.size(); ++s) by_site.sites[s].spins = spinning[s] ? 1 : 0;

    const uint columns = constants_.row.columns;
    const uint depths = constants_.bounces + 1;
    const size_t size = spinning.size() * depths * columns;
    const Arguments lists(buffers_.upload(DeviceBuffers::kSites, by_site.sites),
                          buffers_.upload(DeviceBuffers::kTerms, by_site.terms));
    const Buffer& rows = buffers_.reserve<Vec4>(DeviceBuffers::kRows, size);
    buffers_.launch("sum_sites", size, lists, columns, depths, layout_.size, layout_.first_light,
                    patch_sums_, rows);
    buffers_.launch("apply_control_variates", spinning.size(), state_.world_arguments, lists,
                    layout_.size, patch_sums_, rows);

    const auto downloaded = buffers_.download<Vec4>(DeviceBuffers::kRows, size);
    const Vec4* next = downloaded.data();
    for (size_t b = 0; b < blocks_.size(); ++b) {
      for (std::vector<Vec4>& light : results_[b].light) light.clear();
      for (size_t row = 0; row < size_t{blocks_[b].sites} * depths; ++row, next += columns) {
        std::vector<Vec4>& light = results_[b].light[row % depths];
        light.insert(light.end(), next, next + columns);
      }
    }
  }

  const GpuState& state_;
  const Constants& constants_;
  SumsLayout layout_;
  DeviceBuffers& buffers_;
  size_t& wave_;
  std::span<const BlockToTrace> blocks_;
  std::span<TracedBlock> results_;

  std::vector<BlockPlan> plans_;
  std::vector<uint> first_patches_;  // by block
  std::vector<uint> patch_blocks_;
  Buffer patches_;
  Buffer patch_sums_;
  Buffer heads_;
};

}  // namespace

void trace_on_gpu(const GpuState& state, DeviceBuffers& buffers, size_t& wave,
                  std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) {
  ChunkTracer(state, buffers, wave, blocks, results).run();
}

}  // namespace vbake::kernel
