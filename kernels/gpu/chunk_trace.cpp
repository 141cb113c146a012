#include "kernels/gpu/chunk_trace.h"

#include <cstring>

#include "kernels/gpu/survey.h"
#include "kernels/transport/plan.h"

namespace vbake::kernel {
namespace {

class ChunkTracer {
 public:
  ChunkTracer(Waves& waves, const ChunkInput& input)
      : waves_(waves),
        queue_(waves.queue),
        world_(waves.world),
        constants_(world_.constants),
        chunk_(input.chunk),
        is_at_points_(input.is_at_points),
        lists_(size_t{constants_.bounces} * chunk_.patches),
        output_bytes_(sizeof(ChunkTotals) + chunk_.sites * sizeof(SiteSamples) +
                      (chunk_.seen != 0 ? chunk_.patches * sizeof(FitSums) : 0)),
        links_{chunk_.patches, chunk_.sites} {
    const size_t sums = size_t{chunk_.patches} * chunk_.sums_size;
    patches_ = queue_.reserve<uint>(Scratch::kInput, input.words.size());
    output_ = queue_.reserve<std::byte>(Scratch::kOutput, output_bytes_);
    plans_ = queue_.reserve<PatchPlan>(Scratch::kPlans, chunk_.patches);
    runs_ = queue_.reserve<Run>(Scratch::kRuns, chunk_.patches);
    first_samples_ = queue_.reserve<uint>(Scratch::kFirstSamples, chunk_.patches + 1);
    first_points_ = queue_.reserve<uint>(Scratch::kFirstPoints, chunk_.patches + 1);
    patch_sums_ = queue_.reserve<Vec4>(Scratch::kPatchSums, sums);
    links_.first_terms = queue_.allocate((chunk_.sites + 1) * sizeof(uint));
    links_.terms = queue_.allocate(input.terms * sizeof(SiteTerm));
    links_.imbalances = queue_.allocate(chunk_.sites * sizeof(float));
    links_.first_links = queue_.allocate((lists_ + 1) * sizeof(uint));
    queue_.write({{patches_, std::as_bytes(std::span(input.words))}});
    queue_.clear(output_, sizeof(ChunkTotals));
    queue_.clear(patch_sums_, sums * sizeof(Vec4));
    queue_.clear(links_.first_links, links_.first_links.bytes);
  }

  // At points, each round is taken in two halves.
  void trace_rounds() {
    const uint halves = is_at_points_ ? 2 : 1;
    for (uint step = 0; step < (chunk_.has_pilot != 0 ? 2 : 1) * halves; ++step) {
      if (step == halves) measure_needs();
      const Marks kept = plan_round(step);
      trace_round(
          {first_samples_, chunk_.patches, queue_.scan_and_count(first_samples_, chunk_.patches)},
          kept);
    }
  }

  void make_rows(const DeviceTables& tables, uint first_row) {
    const Arguments planned(chunk_, patches_, plans_, patch_sums_);
    const Arguments terms(links_.first_terms, links_.terms);
    queue_.launch("weigh_sites", chunk_.sites, planned, terms, links_.imbalances, output_);
    if (chunk_.seen != 0)
      queue_.launch("list_fit_sums", chunk_.patches, world_.arguments, planned, output_);
    queue_.launch("sum_sites",
                  size_t{chunk_.sites} * (constants_.bounces + 1) * constants_.row.columns,
                  constants_, chunk_, terms, patch_sums_, tables.buffer, tables.rows, first_row);
    queue_.launch("finish_direct_light", chunk_.sites, world_.arguments, chunk_, patches_, terms,
                  links_.imbalances, patch_sums_, tables.buffer, first_row);
  }

  // The output says how much room the links need.
  ChunkLinks finish(std::vector<uint>& output) {
    queue_.scan(links_.first_links, lists_);
    queue_.launch("total_links", constants_.bounces + 1, chunk_, links_.first_links, output_);
    output.resize(output_bytes_ / sizeof(uint));
    queue_.read({{output_, 0, std::span(output)}});
    ChunkTotals totals{};
    std::memcpy(&totals, output.data(), sizeof totals);
    links_.list_starts.assign(totals.first_link, totals.first_link + constants_.bounces + 1);
    uint64_t samples = 0;
    for (const auto& [found, count] : rounds_) samples += count;
    queue_.require_sane(std::ranges::is_sorted(links_.list_starts) &&
                        links_.list_starts.back() <= std::min<uint64_t>(samples, VB_NONE - 1));
    links_.links = queue_.allocate(links_.list_starts.back() * sizeof(Link));
    for (const auto& [found, count] : rounds_)
      queue_.launch("place_links", count, found, links_.first_links, links_.links);
    return std::move(links_);
  }

 private:
  void measure_needs() {
    const Buffer& site_moments = queue_.reserve<Vec4>(Scratch::kSiteMoments, chunk_.sites);
    const Arguments pilots(chunk_, patches_, plans_, patch_sums_, site_moments);
    queue_.launch("sum_pilots", chunk_.sites, pilots);
    queue_.launch("measure_patch_needs", chunk_.patches, pilots);
  }

  // Leaves each patch's count of samples in first_samples_.
  Marks plan_round(uint step) {
    if (is_at_points_) {
      queue_.launch("plan_points", chunk_.sites, world_.arguments, chunk_, patches_, step, plans_,
                    runs_, first_samples_,
                    queue_.reserve<PointPlan>(Scratch::kPointPlans, chunk_.sites));
    } else {
      queue_.launch("plan_patches", chunk_.patches, world_.arguments, chunk_, patches_,
                    step == 0 ? 1U : 0U, plans_, runs_, first_samples_, first_points_);
    }
    if (chunk_.seen == 0) return reserve_kept_points(queue_, 0);
    const Items points{first_points_, chunk_.patches,
                       queue_.scan_and_count(first_points_, chunk_.patches)};
    Marks kept = try_points(waves_, points, patches_, output_);
    queue_.launch("count_kept_samples", chunk_.patches, first_points_, kept.bits, kept.before,
                  first_samples_);
    return kept;
  }

  void trace_round(const Items& samples, const Marks& kept) {
    const uint columns = constants_.row.columns;
    const uint head = chunk_.head_columns;
    const uint most_links = constants_.bounces > 0 ? samples.count : 0;
    const Buffer& found =
        queue_.reserve<FoundLink>(Scratch::kFoundLinks + rounds_.size(), most_links);
    rounds_.emplace_back(found, most_links);
    const uint words = count_words_of_marks(samples.count);
    const Marks marks = clear_link_marks(words);
    const size_t capacity = waves_.capacity_for(samples.count);
    const Buffer& path_rows = queue_.reserve<Vec4>(Scratch::kPathRows, capacity * (head + columns));
    const Buffer& unit_sums = queue_.reserve<Vec4>(
        Scratch::kUnitSums, capacity / VB_SAMPLES_PER_SUM * 3 * std::max(head, columns));
    const Arguments rows(head, path_rows);
    const auto sum_paths = [&](uint depth, uint first_column, uint count, uint first_sum) {
      const Arguments sums(head + columns, first_column, count, path_rows, first_samples_,
                           unit_sums);
      const size_t paths = waves_.threads_at(0);
      waves_.launch("sum_units", paths / VB_SAMPLES_PER_SUM * count, depth, sums);
      waves_.launch("sum_paths", std::min(paths, size_t{chunk_.patches} * count), depth, sums,
                    patch_sums_, chunk_.sums_size, first_sum);
    };
    waves_.for_each(samples, VB_SAMPLES_PER_SUM, [&] {
      waves_.launch_stage("start_paths", 0, rows, patches_, runs_, first_samples_, first_points_,
                          kept.bits, kept.before);
      for (uint depth = 0; depth <= constants_.bounces; ++depth) {
        if (depth > 0) waves_.launch_stage("bounce_paths", depth, rows);
        sample_lights(depth, rows);
        waves_.launch_stage("aim_paths", depth);
        trace_rays(depth, false);
        waves_.launch_stage("end_rays", depth, rows, chunk_, patches_, found, words, marks.bits);
        sum_paths(depth, head, columns, 3 * (head + depth * columns));
      }
      sum_paths(0, 0, head, 0);
      waves_.count_rays(output_);
    });
    if (most_links == 0) return;
    queue_.scan(marks, size_t{constants_.bounces} * words);
    const Arguments round(chunk_.patches, first_samples_, words, marks.bits, marks.before,
                          links_.first_links);
    queue_.launch("rank_links", most_links, round, found);
    queue_.launch("count_links", lists_, round);
  }

  Marks clear_link_marks(uint words_per_depth) {
    const size_t words = size_t{constants_.bounces} * words_per_depth;
    Marks marks{queue_.reserve<uint>(Scratch::kLinkMarks, words),
                queue_.reserve<uint>(Scratch::kLinkMarksBefore, words + 1)};
    queue_.clear(marks.bits, words * sizeof(uint));
    return marks;
  }

  void sample_lights(uint depth, const Arguments& rows) {
    const auto sample = [&](LightKind kind, uint group, uint column) {
      waves_.launch_stage("aim_at_light", depth, static_cast<uint>(kind), group);
      trace_rays(depth, true);
      waves_.launch_stage("receive_light", depth, rows, column);
    };
    if (constants_.sky_spots > 0) sample(kSkySpots, 0, constants_.row.sky);
    for (uint g = 0; g < world_.groups.size(); ++g) {
      if (world_.groups[g].lamps > 0) sample(kLamps, g, constants_.row.first_group + g);
      if (world_.groups[g].emitters > 0) sample(kEmitters, g, constants_.row.first_group + g);
    }
  }

  void trace_rays(uint depth, bool are_shadow_rays) {
    waves_.launch_stage("trace_solid", depth);
    if (constants_.has_layers != 0)
      waves_.launch_stage("cross_layers", depth, are_shadow_rays ? 1U : 0U);
  }

  Waves& waves_;
  GpuQueue& queue_;
  const GpuWorld& world_;
  const Constants& constants_;
  const Chunk chunk_;
  const bool is_at_points_;
  const size_t lists_;  // of links: one for each depth and patch
  const size_t output_bytes_;

  ChunkLinks links_;
  Buffer patches_;
  Buffer output_;
  Buffer plans_;
  Buffer runs_;
  Buffer first_samples_;
  Buffer first_points_;
  Buffer patch_sums_;
  std::vector<std::pair<Buffer, uint>> rounds_;  // the FoundLinks of each, and their number
};

}  // namespace

uint count_patch_sums(const Constants& constants) {
  return 3 * (count_head_columns(constants.row) + (constants.bounces + 1) * constants.row.columns);
}

ChunkLinks trace_chunk(Waves& waves, const ChunkInput& input, const DeviceTables& tables,
                       uint first_row, std::vector<uint>& output) {
  ChunkTracer tracer(waves, input);
  tracer.trace_rounds();
  tracer.make_rows(tables, first_row);
  return tracer.finish(output);
}

}  // namespace vbake::kernel
