#include "bake/fit/noise.h"
#include "bake/fit/surface_fit.h"
#include "bake/parallel.h"
#include "bake/passes/passes.h"
#include "bake/settings/outputs.h"
#include "bake/setup/blocks.h"
#include "bake/setup/dark_parts.h"
#include "kernels/timeline.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

using kernel::Vec4;

std::string noise_array_name(const std::string& output) { return "noise of " + output; }

// Joins the pieces that all blocks wrote to one array of the trace, in order.
template <class T>
std::vector<T> read_from_trace(PassInputs& inputs, const char* array) {
  std::vector<T> all;
  for (uint32_t shard = 0; shard < inputs.job().shards; ++shard) {
    const Range own = inputs.blocks_of(shard);
    const PassReader file(inputs.job().file_of({PassKind::kTrace}, shard));
    for (uint32_t block = own.first; block < own.end(); ++block)
      std::ranges::copy(file.read<T>(array, block), std::back_inserter(all));
  }
  return all;
}

class Consolidator {
 public:
  explicit Consolidator(PassInputs& inputs)
      : inputs_(inputs),
        job_(inputs.job()),
        layout_(job_.constants.row),
        context_{layout_, layout_.columns,
                 to_kernel(job_.settings.sky * job_.settings.sky_intensity)},
        row_count_(inputs.block_table().row_count()),
        area_rows_(inputs.block_table().area_rows()),
        output_rows_(inputs.block_table().output_rows()),
        vertices_(inputs.setup().read<kernel::Vertex>(stored::kVertices)) {
    std::vector<uint32_t> parts = inputs.setup().read<uint32_t>(stored::kVertexSurfaces);
    for (size_t v = 0; v < parts.size(); ++v) sites_.push_back(vertices_[v].site);
    sum_bounces();
    if (is_fitted()) fit_seen_sites();
    const auto surface_parts = inputs.setup().read<uint32_t>(stored::kSurfaceParts);
    for (uint32_t& part : parts) part = surface_parts[part];
    uses_ = list_site_uses(parts, sites_);
  }

  void fill(const Dataset& dataset, VertexArray& array) const {
    array.shape = dataset.shape;
    const size_t width = array.width();
    array.values.resize(sites_.size() * width);
    parallel_for_batched(sites_.size(), [&](size_t v) {
      dataset.output->fill(light_at(v, output_rows_, dataset),
                           std::span(array.values).subspan(v * width, width));
    });
  }

  std::vector<PartNoise> estimate_noise(const Dataset& dataset, const VertexArray& array) const {
    const Output& output = *dataset.output;
    const size_t width = array.width();
    std::vector<float> variances(uses_.size());
    parallel_for_batched(uses_.size(), [&](size_t u) {
      const SiteUse& use = uses_[u];
      const SiteVariance& variance = variances_[output_rows_.first + use.site];
      variances[u] = output.variance(light_at(use.vertex, output_rows_, dataset), variance);
      if (!is_fitted()) return;
      std::array<float, size_t{3} * VB_MAX_COEFFICIENTS> by_area;
      output.fill(light_at(use.vertex, area_rows_, dataset), std::span(by_area).first(width));
      float gap = 0;
      for (size_t i = 0; i < std::min<size_t>(width, 4); ++i)
        gap = std::max(gap, std::abs(by_area[i] - array.values[use.vertex * width + i]));
      variances[u] += chance_in_fit(variance.samples) * gap * gap;
    });
    std::vector<PartNoise> noise = sum_noise(uses_, variances);
    // In a fully occluded part, the fit spreads one stray ray over many vertices, and normalising a
    // direction magnifies that error.
    for (PartNoise& part : noise)
      part.mean =
          std::hypot(part.mean, output.form == Form::kDirection ? part.vertex * part.vertex : 0);
    return noise;
  }

 private:
  bool is_fitted() const { return job_.settings.fit == Fit::kSurface; }
  const Vec4* row_of(size_t row) const { return &rows_[row * layout_.columns]; }

  VertexLight light_at(size_t vertex, Range rows, const Dataset& dataset) const {
    return {context_, row_of(rows.first + sites_[vertex]), from_kernel(vertices_[vertex].normal),
            dataset.member};
  }

  // Adds the last bounce first, since the smallest terms lose least to rounding that way.
  void sum_bounces() {
    inputs_.forget_light();
    rows_.resize(row_count_ * layout_.columns);
    const size_t lights = layout_.first_group + layout_.groups - layout_.coefficients;
    std::vector<Vec4> bounced;
    std::vector<std::vector<kernel::Vec3>> from_bounce_on;
    for (uint32_t bounce = job_.constants.bounces + 1; bounce-- > 0;) {
      for (size_t i = 0; bounce == 0 && i < row_count_ * lights; ++i)
        bounced.push_back(row_of(i / lights)[layout_.coefficients + i % lights]);
      inputs_.add_light(bounce, rows_);
      if (trace_needs(job_.settings).each_bounce)
        from_bounce_on.insert(from_bounce_on.begin(), list_light());
    }
    const auto samples = read_from_trace<float>(inputs_, stored::kSamples);
    variances_.resize(row_count_);
    parallel_for_batched(row_count_, [&](size_t s) {
      variances_[s] =
          estimate_variance(layout_, row_of(s), bounced.data() + s * lights, samples[s]);
    });
    if (!from_bounce_on.empty()) add_bounce_columns(from_bounce_on);
  }

  std::vector<kernel::Vec3> list_light() const {
    std::vector<kernel::Vec3> light(row_count_);
    for (size_t s = 0; s < row_count_; ++s)
      light[s] = kernel::light_of_sky(&layout_, context_.sky, row_of(s)) +
                 kernel::light_of_groups(&layout_, row_of(s));
    return light;
  }

  // Each bounce gets a column of the row, so that it goes through the same fit as the total light.
  void add_bounce_columns(const std::vector<std::vector<kernel::Vec3>>& from_bounce_on) {
    const size_t bounces = from_bounce_on.size();
    std::vector<Vec4> wider;
    wider.reserve(row_count_ * (layout_.columns + bounces));
    for (size_t s = 0; s < row_count_; ++s) {
      wider.insert(wider.end(), row_of(s), row_of(s) + layout_.columns);
      for (size_t b = 0; b < bounces; ++b)
        wider.push_back(kernel::with_w(
            from_bounce_on[b][s] - (b + 1 < bounces ? from_bounce_on[b + 1][s] : kernel::grey(0)),
            0));
    }
    rows_ = std::move(wider);
    layout_.columns += static_cast<uint32_t>(bounces);
  }

  void fit_seen_sites() {
    const auto fit_sums = read_from_trace<kernel::FitSums>(inputs_, stored::kFitSums);
    std::vector<glm::vec3> normals(output_rows_.count);
    for (size_t v = 0; v < sites_.size(); ++v)
      normals[vertices_[v].site] = from_kernel(vertices_[v].normal);
    for (size_t site = 0; site < output_rows_.count; ++site) {
      SiteVariance& seen = variances_[output_rows_.first + site];
      seen = combine_variances(variances_[area_rows_.first + site], seen);
    }
    for (size_t s = 0; s < row_count_; ++s) {
      // The lights' mean squares were needed only for the variances, and would outweigh the light
      // in the fit.
      for (size_t c = layout_.coefficients; c < layout_.columns; ++c)
        rows_[s * layout_.columns + c].w = 0;
    }
    const Timed timed(SpanKind::kCompute, "fit");
    const auto values_of = [&](Range rows) {
      return std::span(rows_).subspan(size_t{rows.first} * layout_.columns,
                                      size_t{rows.count} * layout_.columns);
    };
    fit_surface(layout_, fit_sums, normals,
                (1 - kSeenShare) * static_cast<float>(job_.settings.samples), values_of(area_rows_),
                values_of(output_rows_));
  }

  PassInputs& inputs_;
  const BakeJob& job_;
  kernel::RowLayout layout_;  // grows by the columns of the bounces
  RowContext context_;
  size_t row_count_;
  Range area_rows_;
  Range output_rows_;
  std::vector<uint32_t> sites_;  // by vertex
  std::vector<kernel::Vertex> vertices_;
  std::vector<Vec4> rows_;
  std::vector<SiteVariance> variances_;  // by row
  std::vector<SiteUse> uses_;
};

std::vector<Dataset> list_traced_datasets(const BakeJob& job) {
  std::vector<Dataset> datasets = list_datasets(job.settings, job.group_names);
  std::erase_if(datasets, [](const Dataset& dataset) { return dataset.output->fill == nullptr; });
  return datasets;
}

}  // namespace

void run_consolidate(PassInputs& inputs) {
  const BakeJob& job = inputs.job();
  const Consolidator consolidator(inputs);
  const char* shown = job.settings.wants(kIllumination) ? kIllumination : kAo;
  PassWriter file(job.file_of({PassKind::kConsolidate}));
  auto findings = inputs.setup().read<PartFinding>(stored::kFindings);
  VertexArray array;
  for (const Dataset& dataset : list_traced_datasets(job)) {
    consolidator.fill(dataset, array);
    file.add(dataset.name, 0, array.values);
    file.add(noise_array_name(dataset.name), 0, consolidator.estimate_noise(dataset, array));
    if (dataset.name != shown) continue;
    add_findings(findings, Cause::kDark,
                 find_dark_parts(inputs.setup().read<SeenPoint>(stored::kSeenPoints), array));
  }
  file.add(stored::kFindings, 0, findings);
  file.commit();
}

Consolidated read_consolidated(const BakeJob& job) {
  if (job.passes().empty()) return {};
  const PassReader file(job.file_of({PassKind::kConsolidate}));
  Consolidated result{{}, {}, file.read<PartFinding>(stored::kFindings)};
  for (const Dataset& dataset : list_traced_datasets(job)) {
    result.data[dataset.name] = {dataset.shape, file.read<float>(dataset.name)};
    result.noise[dataset.name] = file.read<PartNoise>(noise_array_name(dataset.name));
  }
  return result;
}

}  // namespace vbake
