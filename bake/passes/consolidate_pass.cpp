#include "bake/fit/noise.h"
#include "bake/fit/site_noise.h"
#include "bake/fit/surface_fit.h"
#include "bake/parallel.h"
#include "bake/passes/passes.h"
#include "bake/settings/outputs.h"
#include "bake/setup/blocks.h"
#include "bake/setup/dark_parts.h"
#include "kernels/prefetch.h"
#include "kernels/timeline.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

using kernel::Vec4;

// These arrays have a piece for each dataset.
constexpr const char* kPartNoise = "part noise";
constexpr const char* kVertexNoise = "vertex noise";

// Joins the pieces that all blocks wrote to one array of the trace, in order.
template <class T>
std::vector<T> read_from_trace(PassInputs& inputs, const char* array) {
  std::vector<T> all;
  for (uint32_t shard = 0; shard < inputs.job().shards; ++shard) {
    const Range own = inputs.blocks_of(shard);
    const PassReader file = inputs.open({PassKind::kTrace}, shard);
    if (inputs.job().shards == 1) all.reserve(file.count_bytes(array) / sizeof(T));
    for (uint32_t block = own.first; block < own.end(); ++block) {
      const std::vector<T> piece = file.read<T>(array, block);
      all.insert(all.end(), piece.begin(), piece.end());
    }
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
    fit_and_measure_noise();
    if (trace_needs(job_.settings).each_bounce) make_bounces_add_up();
    const auto surface_parts = inputs.setup().read<uint32_t>(stored::kSurfaceParts);
    for (uint32_t& part : parts) part = surface_parts[part];
    uses_ = list_site_uses(parts, sites_);
  }

  void fill(const Dataset& dataset, VertexArray& array) const {
    array.shape = dataset.shape;
    const size_t width = array.width();
    array.values.resize(sites_.size() * width);
    parallel_for_batched(sites_.size(), [&](size_t v) {
      dataset.output->fill(light_at(v, dataset), std::span(array.values).subspan(v * width, width));
    });
  }

  Noise estimate_noise(const Dataset& dataset) const {
    const Output& output = *dataset.output;
    Noise noise{{}, std::vector<float>(sites_.size())};
    parallel_for_batched(sites_.size(), [&](size_t v) {
      noise.vertices[v] = std::sqrt(output.variance(light_at(v, dataset), variances_[sites_[v]]));
    });
    std::vector<float> variances(uses_.size());
    std::vector<float> bounds(uses_.size());
    parallel_for_batched(uses_.size(), [&](size_t u) {
      const uint32_t vertex = uses_[u].vertex;
      variances[u] = noise.vertices[vertex] * noise.vertices[vertex];
      bounds[u] = output.variance(light_at(vertex, dataset), bounds_[uses_[u].site]);
    });
    noise.parts = sum_noise(uses_, variances, bounds);
    const std::vector<PartNoise> at_most = sum_noise(uses_, bounds, bounds);
    for (size_t p = 0; p < noise.parts.size(); ++p) {
      // In a fully occluded part, the fit spreads one stray ray over many vertices, and normalising
      // a direction magnifies that error.
      const float stray =
          output.form == Form::kDirection ? 3 * at_most[p].vertex * at_most[p].vertex : 0;
      PartNoise& part = noise.parts[p];
      part.mean = std::hypot(part.mean, stray, output.shared_noise * part.vertex);
    }
    return noise;
  }

 private:
  bool is_fitted() const { return job_.settings.fit == Fit::kSurface; }
  const Vec4* row_of(size_t row) const { return &rows_[row * layout_.columns]; }

  SiteRows rows_in(Range rows) {
    return {layout_,
            std::span(rows_).subspan(size_t{rows.first} * layout_.columns,
                                     size_t{rows.count} * layout_.columns),
            std::span(samples_).subspan(rows.first, rows.count)};
  }

  // Vertices are taken in order, and their sites' rows lie scattered.
  VertexLight light_at(size_t vertex, const Dataset& dataset) const {
    constexpr size_t kAhead = 16;
    const uint32_t later = sites_[std::min(vertex + kAhead, sites_.size() - 1)];
    kernel::prefetch(row_of(output_rows_.first + later), layout_.columns * sizeof(Vec4));
    kernel::prefetch(&variances_[later]);
    return {context_, row_of(output_rows_.first + sites_[vertex]), variances_[sites_[vertex]],
            from_kernel(vertices_[vertex].normal), dataset.member};
  }

  // Adds the last bounce first, since the smallest terms lose least to rounding that way.
  void sum_bounces() {
    rows_.resize(row_count_ * layout_.columns);
    const uint32_t lights = layout_.first_group + layout_.groups - layout_.coefficients;
    const bool each_bounce = trace_needs(job_.settings).each_bounce;
    ResidentLight* resident = inputs_.resident_light(job_.constants.bounces);
    std::vector<Vec4> bounced(row_count_ * lights);
    std::vector<std::vector<kernel::Vec3>> from_bounce_on;
    for (uint32_t bounce = job_.constants.bounces + 1; bounce-- > 0;) {
      if (resident == nullptr) {
        for (size_t i = 0; bounce == 0 && i < bounced.size(); ++i)
          bounced[i] = row_of(i / lights)[layout_.coefficients + i % lights];
        inputs_.add_light(bounce, rows_);
      } else if (bounce == 0 || each_bounce) {
        resident->bake.read_sum(bounce, 0, layout_.columns, rows_);
      }
      if (each_bounce) from_bounce_on.insert(from_bounce_on.begin(), list_light());
    }
    if (resident != nullptr) resident->bake.read_sum(1, layout_.coefficients, lights, bounced);
    samples_ = read_from_trace<kernel::SiteSamples>(inputs_, stored::kSamples);
    bounds_.resize(output_rows_.count);
    parallel_for_batched(bounds_.size(), [&](size_t site) {
      // The surface fit pools two rows, and so is no noisier than that with more samples.
      size_t row = output_rows_.first + site;
      if (is_fitted() && samples_[area_rows_.first + site].count > samples_[row].count)
        row = area_rows_.first + site;
      bounds_[site] =
          bound_variance(layout_, row_of(row), bounced.data() + row * lights, samples_[row].count);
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

  void fit_and_measure_noise() {
    const Timed timed(SpanKind::kCompute, "fit");
    const PassReader& setup = inputs_.setup();
    std::vector<kernel::FitSums> fit_sums =
        read_from_trace<kernel::FitSums>(inputs_, stored::kFitSums);
    inputs_.forget_light_files();
    const SiteMesh mesh(vertices_, sites_.size(), setup.read<kernel::Triangle>(stored::kTriangles),
                        output_rows_.count);
    const SiteRows rows = rows_in(output_rows_);
    const glm::vec4 units = choose_units(is_fitted() ? rows_in(area_rows_) : rows);
    SiteField variances;
    if (is_fitted()) {
      variances =
          fit_surface(mesh, {setup.read<TrianglePlan>(stored::kTrianglePlans), std::move(fit_sums)},
                      units, rows_in(area_rows_), rows, job_.isa);
    } else {
      const Signals signals = read_signals(rows, units);
      variances = measure_noise_of_means(mesh, signals.spreads, rows.samples, signals.differences)
                      .variances;
    }
    variances_.resize(mesh.size());
    parallel_for_batched(mesh.size(), [&](size_t site) {
      variances_[site] = variance_of_row(layout_, rows[site], variances[site], units);
    });
  }

  // Keeping a fitted row in range can change its light, and one bounce can still be negative.
  void make_bounces_add_up() {
    const SiteRows rows = rows_in(output_rows_);
    parallel_for_batched(output_rows_.count, [&](size_t site) {
      const std::span bounces(rows[site] + context_.first_bounce_column,
                              rows[site] + layout_.columns);
      const kernel::Vec4 light =
          kernel::with_w(kernel::light_of_sky(&layout_, context_.sky, rows[site]) +
                             kernel::light_of_groups(&layout_, rows[site]),
                         0);
      for (const auto color : {&Vec4::x, &Vec4::y, &Vec4::z}) {
        float sum = 0;
        for (Vec4& bounce : bounces) sum += bounce.*color = std::max(bounce.*color, 0.0F);
        for (Vec4& bounce : bounces) bounce.*color *= sum > 0 ? light.*color / sum : 0;
        if (sum == 0) bounces.front().*color = light.*color;
      }
    });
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
  std::vector<kernel::SiteSamples> samples_;  // by row
  std::vector<SiteVariance> variances_;       // by site
  std::vector<SiteVariance> bounds_;          // by site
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
  inputs.forget_scene();
  inputs.forget_light();
  const Consolidator consolidator(inputs);
  const char* shown = job.settings.wants(kIllumination) ? kIllumination : kAo;
  PassWriter file(job.file_of({PassKind::kConsolidate}));
  auto findings = inputs.setup().read<PartFinding>(stored::kFindings);
  VertexArray array;
  size_t index = 0;
  for (const Dataset& dataset : list_traced_datasets(job)) {
    consolidator.fill(dataset, array);
    file.add(dataset.name, 0, array.values);
    const Noise noise = consolidator.estimate_noise(dataset);
    file.add(kPartNoise, index, noise.parts);
    file.add(kVertexNoise, index++, noise.vertices);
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
    const size_t index = result.data.size();
    result.data[dataset.name] = {dataset.shape, file.read<float>(dataset.name)};
    result.noise[dataset.name] = {file.read<PartNoise>(kPartNoise, index),
                                  file.read<float>(kVertexNoise, index)};
  }
  return result;
}

}  // namespace vbake
