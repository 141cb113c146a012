#pragma once

#include "bake/fit/signals.h"
#include "bake/passes/pass_inputs.h"
#include "bake/settings/outputs.h"

namespace vbake {

// All that the trace and the bounces have found at a run of sites, summed over the bounces.
class SummedLight {
 public:
  SummedLight(PassInputs& inputs, Range sites);

  // If an output needs them, rows end with a column for each bounce.
  const RowContext& context() const { return context_; }

  // Of the whole bake.
  const SignalLevels& levels() const { return levels_; }

  SiteRows area_rows(Range sites) { return rows_in(0, sites); }
  SiteRows output_rows(Range sites) { return rows_in(first_output_row(), sites); }

  // See bound_variance.
  const SiteVariance& bound_at(uint32_t site) const { return bounds_[site - sites_.first]; }

  std::vector<kernel::FitSums> take_fit_sums() { return std::move(fit_sums_); }

 private:
  const kernel::Vec4* row_of(size_t row) const { return &rows_[row * layout_.columns]; }
  size_t first_output_row() const { return (blocks_.size() - 1) * sites_.count; }
  SiteRows rows_in(size_t first_row, Range sites);

  template <class T>
  std::vector<T> read_from_trace(const char* array) const;

  std::vector<SignalSum> sum_own_signals() const;
  void sum_bounces(ResidentLight* resident);
  std::vector<kernel::Vec3> list_light() const;
  void add_bounce_columns(const std::vector<std::vector<kernel::Vec3>>& from_bounce_on);

  PassInputs& inputs_;
  const BakeJob& job_;
  kernel::RowLayout layout_;  // grows by the columns of the bounces
  RowContext context_;
  bool has_stored_sums_ = false;
  std::vector<Range> blocks_;  // a run for each way of sampling
  Range sites_;                // of those blocks
  std::vector<kernel::Vec4> rows_;
  std::vector<kernel::SiteSamples> samples_;  // by row
  std::vector<SiteVariance> bounds_;          // by site
  std::vector<kernel::FitSums> fit_sums_;
  SignalLevels levels_;
};

}  // namespace vbake
