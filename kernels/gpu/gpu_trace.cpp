// The host plans a batch's samples as chores, and launches them in waves. Sums stay on the device
// until they are the sites' rows.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

#include "kernels/block_plan.h"
#include "kernels/gpu/gpu_lane.h"
#include "kernels/transport/survey.h"

namespace vbake::kernel {
namespace {

constexpr double kWaveSeconds = 0.1;  // a desktop's watchdog allows 2

static_assert(sizeof(Overlap) <= (VB_SHEET_DRIFT - VB_SHEET_OVERLAP) * sizeof(Vec4));

class BatchTracer {
 public:
  BatchTracer(const GpuState& state, Workbench& bench, size_t& wave,
              std::span<const BlockToTrace> blocks, std::span<TracedBlock> results)
      : state_(state),
        is_(state.world.is),
        sheet_(is_),
        bench_(bench),
        wave_(wave),
        blocks_(blocks),
        results_(results) {
    std::vector<Patch> patches;
    for (uint b = 0; b < blocks.size(); ++b) {
      plans_.emplace_back(state.world, blocks[b]);
      results[b].reset(is_.bounces);
      first_patches_.push_back(static_cast<uint>(patches.size()));
      patches.insert(patches.end(), blocks[b].patches.begin(), blocks[b].patches.end());
      patch_blocks_.resize(patches.size(), b);
    }
    patches_ = bench.upload(Workbench::kPatches, patches);
    patch_sheets_ = bench.zeros(Workbench::kPatchSheets, patches.size() * sheet_.size);
    heads_ = bench.zeros(Workbench::kHeads, patches.size() * VB_SHEET_DRIFT);
  }

  void run() {
    std::vector<Vec4> heads;
    while (trace_round()) {
      heads = bench_.download<Vec4>(Workbench::kHeads, patch_blocks_.size() * VB_SHEET_DRIFT);
      for (uint p = 0; p < patch_blocks_.size(); ++p)
        std::copy_n(&heads[size_t{p} * VB_SHEET_DRIFT], 3,
                    plans_[patch_blocks_[p]].moments_of(own_index(p)));
    }
    for (uint p = 0; p < patch_blocks_.size(); ++p) {
      Overlap overlap{};
      std::memcpy(&overlap, &heads[size_t{p} * VB_SHEET_DRIFT + VB_SHEET_OVERLAP], sizeof overlap);
      plans_[patch_blocks_[p]].keep_overlap(own_index(p), overlap, results_[patch_blocks_[p]]);
    }
    make_rows();
  }

 private:
  uint own_index(uint patch) const { return patch - first_patches_[patch_blocks_[patch]]; }

  bool trace_round() {
    std::vector<Chore> chores;
    std::vector<Chore> tries;
    bool any = false;
    for (size_t b = 0; b < blocks_.size(); ++b) {
      if (!plans_[b].next_round()) continue;
      any = true;
      for (uint p = 0; p < blocks_[b].patches.size(); ++p) {
        const Run run = plans_[b].plan_run(p);
        for (uint i = run.next; i < run.end; i += VB_CHORE_SAMPLES)
          chores.push_back(
              {first_patches_[b] + p, run.seed, i, std::min(run.end - i, VB_CHORE_SAMPLES), 0, 0});
        for (uint i = 0; i < run.points; i += VB_CHORE_POINTS)
          tries.push_back({first_patches_[b] + p, run.seed, i,
                           std::min(run.points - i, VB_CHORE_POINTS), 0, 0});
      }
    }
    in_waves(tries, [&](std::span<const Chore> wave) { try_points(wave, chores); });
    in_waves(chores, [&](std::span<const Chore> wave) { trace_wave(wave); });
    return any;
  }

  template <class Launch>
  void in_waves(std::span<const Chore> chores, const Launch& launch) {
    const size_t most =
        std::max<size_t>(state_.lane_memory / (sheet_.size * sizeof(Vec4)), VB_GROUP_SIZE);
    while (!chores.empty()) {
      const size_t count = std::min({chores.size(), wave_, most});
      const auto start = std::chrono::steady_clock::now();
      launch(chores.first(count));
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      if (took.count() > kWaveSeconds)
        wave_ = std::max<size_t>(wave_ / 2, size_t{16} * VB_GROUP_SIZE);
      if (took.count() < kWaveSeconds / 2 && count == wave_) wave_ *= 2;
      chores = chores.subspan(count);
    }
  }

  // Adds chores for the points that are kept.
  void try_points(std::span<const Chore> tries, std::vector<Chore>& chores) {
    bench_.launch("try_points", tries.size(), state_.world_arguments, patches_,
                  bench_.upload(Workbench::kChores, tries),
                  bench_.reserve<ChoreResult>(Workbench::kResults, tries.size()));
    const auto outcomes = bench_.download<ChoreResult>(Workbench::kResults, tries.size());
    for (size_t t = 0; t < tries.size(); ++t) {
      results_[patch_blocks_[tries[t].patch]].rays += outcomes[t].rays;
      for (uint left = outcomes[t].kept; left != 0;) {
        const bool goes_on = !chores.empty() && chores.back().patch == tries[t].patch;
        Chore chore{tries[t].patch,
                    tries[t].seed,
                    goes_on ? chores.back().first + chores.back().count : 0,
                    0,
                    tries[t].first,
                    0};
        for (; left != 0 && chore.count < VB_CHORE_SAMPLES; left &= left - 1) {
          chore.kept |= 1U << std::countr_zero(left);
          chore.count += VB_SAMPLES_PER_POINT;
        }
        chores.push_back(chore);
      }
    }
  }

  void trace_wave(std::span<const Chore> chores) {
    std::vector<Span> runs;
    for (uint c = 0; c < chores.size(); ++c) {
      if (runs.empty() || runs.back().owner != chores[c].patch)
        runs.push_back({chores[c].patch, c, 0});
      ++runs.back().count;
    }
    const Buffer& listed_runs = bench_.upload(Workbench::kRuns, runs);
    const Buffer& listed_chores = bench_.upload(Workbench::kChores, chores);
    const Buffer& sheets = bench_.zeros(Workbench::kSheets, chores.size() * sheet_.size);
    bench_.launch("trace_chores", chores.size(), state_.world_arguments, patches_, listed_chores,
                  sheet_.size, sheet_.first_sum, sheets,
                  bench_.reserve<ChoreResult>(Workbench::kResults, chores.size()),
                  bench_.zeros(Workbench::kLinkCount, 1),
                  bench_.reserve<DeepLink>(Workbench::kLinks, chores.size() * VB_CHORE_SAMPLES));
    bench_.launch("fold_sheets", runs.size() * sheet_.size, listed_runs, sheet_.size, sheets,
                  patch_sheets_, heads_);

    // Links come in whatever order the threads finished, and are put back in that of the chores.
    const auto outcomes = bench_.download<ChoreResult>(Workbench::kResults, chores.size());
    const auto links = bench_.download<DeepLink>(
        Workbench::kLinks, bench_.download<uint>(Workbench::kLinkCount, 1)[0]);
    for (size_t c = 0; c < chores.size(); ++c) {
      TracedBlock& result = results_[patch_blocks_[chores[c].patch]];
      result.rays += outcomes[c].rays;
      for (DeepLink deep : std::span(links).subspan(outcomes[c].first_link, outcomes[c].links)) {
        deep.link.source |= own_index(chores[c].patch);
        result.links.at(deep.depth).push_back(deep.link);
      }
    }
  }

  void make_rows() {
    std::vector<Spread> spreads;
    std::vector<bool> spinning;
    for (size_t b = 0; b < blocks_.size(); ++b) {
      plans_[b].finish(results_[b]);
      for (const Spread& spread : results_[b].spreads)
        spreads.push_back(shift_sites(spread, spinning.size()));
      for (const bool spins : plans_[b].spinning_sites()) spinning.push_back(spins);
    }
    SiteShares shares(spinning.size(), spreads);
    for (size_t s = 0; s < spinning.size(); ++s) shares.sites[s].owner = spinning[s] ? 1 : 0;

    const uint columns = is_.row.columns;
    const uint depths = is_.bounces + 1;
    const size_t size = spinning.size() * depths * columns;
    const Arguments lists(bench_.upload(Workbench::kSites, shares.sites),
                          bench_.upload(Workbench::kShares, shares.shares));
    const Buffer& rows = bench_.reserve<Vec4>(Workbench::kRows, size);
    bench_.launch("spread_sheets", size, lists, columns, depths, sheet_.size, sheet_.first_sum,
                  patch_sheets_, rows);
    bench_.launch("remove_drifts", spinning.size(), state_.world_arguments, lists, sheet_.size,
                  patch_sheets_, rows);

    const auto by_site = bench_.download<Vec4>(Workbench::kRows, size);
    const Vec4* next = by_site.data();
    for (size_t b = 0; b < blocks_.size(); ++b) {
      for (std::vector<Vec4>& light : results_[b].light) light.clear();
      for (size_t row = 0; row < size_t{blocks_[b].sites} * depths; ++row, next += columns) {
        std::vector<Vec4>& light = results_[b].light[row % depths];
        light.insert(light.end(), next, next + columns);
      }
    }
  }

  const GpuState& state_;
  const Constants& is_;
  SheetLayout sheet_;
  Workbench& bench_;
  size_t& wave_;
  std::span<const BlockToTrace> blocks_;
  std::span<TracedBlock> results_;

  std::vector<BlockPlan> plans_;
  std::vector<uint> first_patches_;  // by block
  std::vector<uint> patch_blocks_;
  Buffer patches_;
  Buffer patch_sheets_;
  Buffer heads_;
};

}  // namespace

void trace_on_gpu(const GpuState& state, Workbench& bench, size_t& wave,
                  std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) {
  BatchTracer(state, bench, wave, blocks, results).run();
}

}  // namespace vbake::kernel
