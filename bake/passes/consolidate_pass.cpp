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

std::string noise_array(const std::string& output) { return "noise of " + output; }

// Each block's piece, in order.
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
        count_(site_count(inputs.blocks())),
        sites_(inputs.setup().read<uint32_t>(stored::kOutputSites)),
        vertices_(inputs.setup().read<kernel::Vertex>(stored::kVertices)) {
    sum_bounces();
    if (is_fitted()) fit_seen_sites();
    std::vector<uint32_t> parts = inputs.setup().read<uint32_t>(stored::kVertexSurfaces);
    const auto surface_parts = inputs.setup().read<uint32_t>(stored::kSurfaceParts);
    for (uint32_t& part : parts) part = surface_parts[part];
    uses_ = list_site_uses(parts, sites_);
  }

  void fill(const Recipe& recipe, VertexArray& array) const {
    array.shape = recipe.shape;
    const size_t width = array.width();
    array.values.resize(sites_.size() * width);
    parallel_for_small(sites_.size(), [&](size_t v) {
      recipe.fill(row_of(sites_[v]), vertices_[v].normal, &array.values[v * width]);
    });
  }

  std::vector<PartNoise> estimate_noise(const Recipe& recipe, const VertexArray& array) const {
    const size_t width = array.width();
    std::vector<float> variances(uses_.size());
    parallel_for_small(uses_.size(), [&](size_t u) {
      const SiteUse& use = uses_[u];
      variances[u] = recipe.variance(row_of(use.site), variances_[use.site]);
      if (!is_fitted()) return;
      std::array<float, size_t{3} * VB_MAX_COEFFICIENTS> by_area;
      recipe.fill(row_of(use.site - count_ / 2), vertices_[use.vertex].normal, by_area.data());
      float gap = 0;
      for (size_t i = 0; i < std::min<size_t>(width, 4); ++i)
        gap = std::max(gap, std::abs(by_area[i] - array.values[use.vertex * width + i]));
      variances[u] += chance_in_fit(variances_[use.site].samples) * gap * gap;
    });
    std::vector<PartNoise> noise = sum_noise(uses_, variances);
    // Where all is shut, the fit spreads a stray ray over a part, and normalising blows it up.
    for (PartNoise& part : noise)
      part.mean = std::hypot(part.mean, recipe.is_normalized ? part.vertex * part.vertex : 0);
    return noise;
  }

 private:
  bool is_fitted() const { return job_.settings.fit == Fit::kSurface; }
  const Vec4* row_of(size_t site) const { return &rows_[site * layout_.columns]; }

  // The latest first, since the smallest terms lose least that way.
  void sum_bounces() {
    inputs_.forget_light();
    rows_.resize(count_ * layout_.columns);
    const size_t lights = layout_.first_group + layout_.groups - layout_.coefficients;
    std::vector<Vec4> bounced;
    std::vector<std::vector<kernel::Vec3>> from_bounce_on;
    for (uint32_t bounce = job_.constants.bounces + 1; bounce-- > 0;) {
      for (size_t i = 0; bounce == 0 && i < count_ * lights; ++i)
        bounced.push_back(row_of(i / lights)[layout_.coefficients + i % lights]);
      inputs_.add_light(bounce, rows_);
      if (job_.settings.wants(Output::kBounces))
        from_bounce_on.insert(from_bounce_on.begin(), list_light());
    }
    const auto samples = read_from_trace<float>(inputs_, stored::kSamples);
    variances_.resize(count_);
    parallel_for_small(count_, [&](size_t s) {
      variances_[s] =
          estimate_variance(layout_, row_of(s), bounced.data() + s * lights, samples[s]);
    });
    if (!from_bounce_on.empty()) add_bounce_columns(from_bounce_on);
  }

  std::vector<kernel::Vec3> list_light() const {
    const kernel::Vec3 sky = to_kernel(job_.settings.sky * job_.settings.sky_intensity);
    std::vector<kernel::Vec3> light(count_);
    for (size_t s = 0; s < count_; ++s)
      light[s] = kernel::light_of_sky(&layout_, sky, row_of(s)) +
                 kernel::light_of_groups(&layout_, row_of(s));
    return light;
  }

  // So that they go through the same fit as their sum.
  void add_bounce_columns(const std::vector<std::vector<kernel::Vec3>>& from_bounce_on) {
    const size_t bounces = from_bounce_on.size();
    std::vector<Vec4> wider;
    wider.reserve(count_ * (layout_.columns + bounces));
    for (size_t s = 0; s < count_; ++s) {
      wider.insert(wider.end(), row_of(s), row_of(s) + layout_.columns);
      for (size_t b = 0; b < bounces; ++b)
        wider.push_back(kernel::with_w(
            from_bounce_on[b][s] - (b + 1 < bounces ? from_bounce_on[b + 1][s] : kernel::grey(0)),
            0));
    }
    rows_ = std::move(wider);
    layout_.columns += static_cast<uint32_t>(bounces);
  }

  // The first half of the rows are area means, and the second the same sites' seen means.
  void fit_seen_sites() {
    const auto fit_sums = read_from_trace<kernel::FitSums>(inputs_, stored::kFitSums);
    const size_t half = count_ / 2;
    std::vector<glm::vec3> normals(half);
    for (size_t v = 0; v < sites_.size(); ++v)
      normals[vertices_[v].site] = from_kernel(vertices_[v].normal);
    for (size_t s = 0; s < half; ++s)
      variances_[half + s] = combine_variances(variances_[s], variances_[half + s]);
    for (size_t s = 0; s < count_; ++s) {
      // Those mean squares have served, and would outweigh the light in the fit.
      for (size_t c = layout_.coefficients; c < layout_.columns; ++c)
        rows_[s * layout_.columns + c].w = 0;
    }
    const Timed timed(SpanKind::kCompute, "fit");
    const std::span<Vec4> rows(rows_);
    fit_surface(layout_, fit_sums, normals,
                (1 - kSeenShare) * static_cast<float>(job_.settings.samples),
                rows.first(rows.size() / 2), rows.last(rows.size() / 2));
  }

  PassInputs& inputs_;
  const BakeJob& job_;
  kernel::RowLayout layout_;
  size_t count_;
  std::vector<uint32_t> sites_;  // by vertex
  std::vector<kernel::Vertex> vertices_;
  std::vector<Vec4> rows_;
  std::vector<SiteVariance> variances_;
  std::vector<SiteUse> uses_;
};

}  // namespace

void run_consolidate(PassInputs& inputs) {
  const BakeJob& job = inputs.job();
  const Consolidator consolidator(inputs);
  const Output shown =
      job.settings.wants(Output::kIllumination) ? Output::kIllumination : Output::kAo;
  PassWriter file(job.file_of({PassKind::kConsolidate}));
  VertexArray array;
  for (const auto& [name, recipe] :
       list_recipes(job.settings, job.constants.row, job.group_names)) {
    consolidator.fill(recipe, array);
    file.add(name, 0, array.values);
    file.add(noise_array(name), 0, consolidator.estimate_noise(recipe, array));
    if (name != name_of(shown)) continue;
    file.add(stored::kDarkParts, 0,
             find_dark_parts(inputs.setup().read<SeenPoint>(stored::kSeenPoints), array));
  }
  file.add(stored::kDecalParts, 0, inputs.setup().read<uint32_t>(stored::kDecalParts));
  file.commit();
}

std::set<std::string> output_names(const Settings& settings,
                                   const std::vector<std::string>& groups) {
  std::set<std::string> names;
  if (settings.wants(Output::kVisibility)) names.insert(name_of(Output::kVisibility));
  for (const auto& [name, recipe] : list_recipes(settings, {}, groups)) names.insert(name);
  return names;
}

Consolidated read_consolidated(const BakeJob& job) {
  if (job.passes().empty()) return {};
  const PassReader file(job.file_of({PassKind::kConsolidate}));
  Consolidated result{
      {}, {}, file.read<uint32_t>(stored::kDecalParts), file.read<uint32_t>(stored::kDarkParts)};
  for (const auto& [name, recipe] :
       list_recipes(job.settings, job.constants.row, job.group_names)) {
    result.data[name] = {recipe.shape, file.read<float>(name)};
    result.noise[name] = file.read<PartNoise>(noise_array(name));
  }
  return result;
}

}  // namespace vbake
