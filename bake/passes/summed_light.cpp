#include "bake/passes/summed_light.h"

#include "bake/fit/noise.h"
#include "bake/parallel.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

std::vector<SignalSum> read_signal_sums(PassInputs& inputs) {
  std::vector<SignalSum> sums;
  for (uint32_t shard = 0; shard < inputs.job().shards; ++shard) {
    const PassReader file = inputs.open(Pass::with_light(inputs.job().constants.bounces), shard);
    std::ranges::copy(file.read<SignalSum>(stored::kSignalSums), std::back_inserter(sums));
  }
  return sums;
}

// `sums` are by block.
SignalLevels find_levels(const BlockTable& table, Fit fit, std::span<const SignalSum> sums) {
  std::map<Fit, SignalSum> totals;
  for (size_t b = 0; b < sums.size(); ++b) totals[table.blocks[b].fit] += sums[b];
  return choose_levels(totals[fit == Fit::kSurface ? Fit::kArea : fit], totals[Fit::kSurface]);
}

}  // namespace

SummedLight::SummedLight(PassInputs& inputs, Range sites)
    : inputs_(inputs),
      job_(inputs.job()),
      layout_(job_.constants.row),
      context_{layout_, layout_.columns,
               to_kernel(job_.settings.sky * job_.settings.sky_intensity)} {
  const BlockTable& table = inputs.block_table();
  ResidentLight* resident = inputs.resident_light(job_.constants.bounces);
  // Where no sums of signals are stored, the levels need the rows of all sites.
  has_stored_sums_ = resident == nullptr && job_.shards > 1;
  blocks_ = table.blocks_with(has_stored_sums_ ? sites : Range{0, table.site_count()});
  sites_ = table.rows_of(blocks_.front());
  samples_ = read_from_trace<kernel::SiteSamples>(stored::kSamples);
  sum_bounces(resident);
  fit_sums_ = read_from_trace<kernel::FitSums>(stored::kFitSums);
  if (job_.consolidate_shards == 1) inputs.forget_light_files();
}

SiteRows SummedLight::rows_in(size_t first_row, Range sites) {
  const size_t first = first_row + sites.first - sites_.first;
  return {layout_,
          std::span(rows_).subspan(first * layout_.columns, size_t{sites.count} * layout_.columns),
          std::span(samples_).subspan(first, sites.count)};
}

// Joins the pieces that the blocks wrote to one array, in order.
template <class T>
std::vector<T> SummedLight::read_from_trace(const char* array) const {
  std::vector<T> all;
  for (const Range run : blocks_) {
    inputs_.for_each_file({PassKind::kTrace}, run, [&](const PassReader& file, Range blocks) {
      if (job_.shards == 1) all.reserve(file.count_bytes(array) / sizeof(T));
      for (uint32_t block = blocks.first; block < blocks.end(); ++block) {
        const std::vector<T> piece = file.read<T>(array, block);
        all.insert(all.end(), piece.begin(), piece.end());
      }
    });
  }
  return all;
}

std::vector<SignalSum> SummedLight::sum_own_signals() const {
  const std::vector<Block>& blocks = inputs_.block_table().blocks;
  const PassReader& setup = inputs_.setup();
  std::vector<SignalSum> sums(blocks.size());
  parallel_for(blocks.size(), [&](size_t b) {
    const Range rows = blocks[b].rows;
    sums[b] = sum_signals(layout_, {row_of(rows.first), size_t{rows.count} * layout_.columns},
                          setup.read<float>(stored::kSeenAreas, b));
  });
  return sums;
}

// Adds the last bounce first, since the smallest terms lose least to rounding that way.
void SummedLight::sum_bounces(ResidentLight* resident) {
  const size_t run_size = size_t{sites_.count} * layout_.columns;
  rows_.resize(blocks_.size() * run_size);
  const uint32_t lights = layout_.first_group + layout_.groups - layout_.coefficients;
  const bool each_bounce = trace_needs(job_.settings).each_bounce;
  std::vector<kernel::Vec4> bounced(samples_.size() * lights);
  std::vector<std::vector<kernel::Vec3>> from_bounce_on;
  for (uint32_t bounce = job_.constants.bounces + 1; bounce-- > 0;) {
    if (resident == nullptr) {
      for (size_t i = 0; bounce == 0 && i < bounced.size(); ++i)
        bounced[i] = row_of(i / lights)[layout_.coefficients + i % lights];
      for (size_t run = 0; run < blocks_.size(); ++run)
        inputs_.add_light(bounce, blocks_[run], std::span(rows_).subspan(run * run_size, run_size));
    } else if (bounce == 0 || each_bounce) {
      resident->bake.read_sum(bounce, 0, layout_.columns, rows_);
    }
    if (each_bounce) from_bounce_on.insert(from_bounce_on.begin(), list_light());
  }
  if (resident != nullptr) resident->bake.read_sum(1, layout_.coefficients, lights, bounced);
  bounds_.resize(sites_.count);
  parallel_for_batched(bounds_.size(), [&](size_t site) {
    // The surface fit pools two rows, and so is no noisier than that with more samples.
    size_t row = first_output_row() + site;
    if (job_.settings.fit == Fit::kSurface && samples_[site].count > samples_[row].count)
      row = site;
    bounds_[site] =
        bound_variance(layout_, row_of(row), bounced.data() + row * lights, samples_[row].count);
  });
  levels_ = find_levels(inputs_.block_table(), job_.settings.fit,
                        has_stored_sums_ ? read_signal_sums(inputs_) : sum_own_signals());
  if (each_bounce) add_bounce_columns(from_bounce_on);
}

std::vector<kernel::Vec3> SummedLight::list_light() const {
  std::vector<kernel::Vec3> light(samples_.size());
  for (size_t row = 0; row < light.size(); ++row)
    light[row] = kernel::light_of_sky(&layout_, context_.sky, row_of(row)) +
                 kernel::light_of_groups(&layout_, row_of(row));
  return light;
}

// Each bounce gets a column of the row, so that it goes through the same fit as the total light.
void SummedLight::add_bounce_columns(const std::vector<std::vector<kernel::Vec3>>& from_bounce_on) {
  const size_t bounces = from_bounce_on.size();
  std::vector<kernel::Vec4> wider;
  wider.reserve(samples_.size() * (layout_.columns + bounces));
  for (size_t s = 0; s < samples_.size(); ++s) {
    wider.insert(wider.end(), row_of(s), row_of(s) + layout_.columns);
    for (size_t b = 0; b < bounces; ++b)
      wider.push_back(kernel::with_w(
          from_bounce_on[b][s] - (b + 1 < bounces ? from_bounce_on[b + 1][s] : kernel::grey(0)),
          0));
  }
  rows_ = std::move(wider);
  layout_.columns += static_cast<uint32_t>(bounces);
}

}  // namespace vbake
