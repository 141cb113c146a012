#include <algorithm>
#include <glm/geometric.hpp>

#include "bake/dark_parts.h"
#include "bake/parallel.h"
#include "bake/passes.h"
#include "bake/surface_fit.h"
#include "kernels/gather.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

using kernel::Vec4;

// The latest first, since the smallest terms lose least that way.
std::vector<Vec4> sum_bounces(PassInputs& inputs) {
  const kernel::Constants& constants = inputs.job().constants;
  inputs.forget_light();
  std::vector<Vec4> total(size_t{site_count(inputs.blocks())} * constants.row.columns);
  for (uint32_t bounce = constants.bounces + 1; bounce-- > 0;) inputs.add_light(bounce, total);
  return total;
}

// The first half of the rows are area means, and the second the same sites' seen means.
void fit_seen_sites(PassInputs& inputs, std::span<const kernel::Vertex> vertices,
                    std::span<Vec4> rows) {
  const Job& job = inputs.job();
  std::vector<kernel::Overlap> overlaps;
  for (uint32_t shard = 0; shard < job.shards; ++shard) {
    const Range own = inputs.blocks_of(shard);
    const PassReader file(job.file_of({PassKind::kTrace}, shard));
    for (uint32_t block = own.first; block < own.end(); ++block)
      std::ranges::copy(file.read<kernel::Overlap>(stored::kOverlaps, block),
                        std::back_inserter(overlaps));
  }
  std::vector<glm::vec3> normals(site_count(inputs.blocks()) / 2);
  for (const kernel::Vertex& vertex : vertices) normals[vertex.site] = Mesh::to_glm(vertex.normal);
  const Timed timed(SpanKind::kCompute, "fit");
  fit_surface(job.constants.row, overlaps, normals,
              (1 - kSeenShare) * static_cast<float>(job.settings.samples),
              rows.first(rows.size() / 2), rows.last(rows.size() / 2));
}

// How one output comes from a vertex's row and normal.
struct Recipe {
  std::vector<size_t> shape;
  std::function<void(const Vec4* row, const float* normal, float* out)> fill;
};

void put_rgb(kernel::Vec3 light, float* out) { store(from_kernel(light), out); }

// Control variates can take a dark place a little below zero.
void put_light(kernel::Vec3 light, float* out) { store(glm::max(from_kernel(light), 0.0F), out); }

// The first band of the occlusion is <V w>, in the order y, z, x.
void put_bent_normal(const Vec4* row, const float* normal, float* out) {
  const glm::dvec3 mean(row[3].w, row[1].w, row[2].w);
  const double length = glm::length(mean);
  store(length > 0 ? glm::vec3(mean / length) : Mesh::to_glm(normal), out);
}

std::map<std::string, Recipe> list_recipes(const Job& job) {
  const kernel::RowLayout* layout = &job.constants.row;
  const size_t count = size_t{job.settings.bands} * job.settings.bands;
  const kernel::Vec3 sky = to_kernel(job.settings.sky * job.settings.sky_intensity);
  const auto all_light = [=](const Vec4* row) {
    return kernel::light_of_sky(layout, sky, row) + kernel::light_of_groups(layout, row);
  };
  std::map<Output, Recipe> known;
  known[Output::kAo] = {
      {}, [](auto row, auto, auto out) { *out = kernel::saturate(row[0].w / VB_SH_CONSTANT); }};
  known[Output::kBentNormal] = {{3}, put_bent_normal};
  known[Output::kOcclusionSh] = {{count}, [=](auto row, auto, auto out) {
                                   for (size_t k = 0; k < count; ++k) out[k] = row[k].w;
                                 }};
  known[Output::kTransferSh] = {{count, 3}, [=](auto row, auto, auto out) {
                                  for (size_t k = 0; k < count; ++k)
                                    put_rgb(kernel::rgb_of(row[k]), out + 3 * k);
                                }};
  known[Output::kIllumination] = {
      {3}, [=](auto row, auto, auto out) { put_light(all_light(row), out); }};
  known[Output::kIlluminationSh] = {{4, 3}, [=](auto row, auto, auto out) {
                                      put_light(all_light(row) * VB_SH_CONSTANT, out);
                                      for (size_t k = 1; k < 4; ++k)
                                        put_rgb(kernel::rgb_of(row[layout->directional + k - 1]),
                                                out + 3 * k);
                                    }};

  std::map<std::string, Recipe> recipes;
  for (const Output output : job.settings.traced_outputs())
    recipes[name_of(output)] = known.at(output);
  if (layout->groups == 0 || !job.settings.wants(Output::kIllumination)) return recipes;
  recipes[kIlluminationLights] = {
      {3}, [=](auto row, auto, auto out) { put_light(kernel::light_of_groups(layout, row), out); }};
  for (size_t g = 1; g < layout->groups; ++g) {
    recipes[std::string(kIlluminationLights) + "_" + job.group_names.at(g)] = {
        {3}, [=](auto row, auto, auto out) {
          put_light(kernel::rgb_of(row[layout->first_group + g]), out);
        }};
  }
  return recipes;
}

}  // namespace

void run_consolidate(PassInputs& inputs) {
  const Job& job = inputs.job();
  const auto sites = inputs.setup().read<uint32_t>(stored::kOutputSites);
  const auto vertices = inputs.setup().read<kernel::Vertex>(stored::kVertices);
  std::vector<Vec4> rows = sum_bounces(inputs);
  if (job.settings.fit == Fit::kSurface)
    fit_seen_sites(inputs, std::span(vertices).first(sites.size()), rows);
  const size_t columns = job.constants.row.columns;
  const Output shown =
      job.settings.wants(Output::kIllumination) ? Output::kIllumination : Output::kAo;

  PassWriter file(job.file_of({PassKind::kConsolidate}));
  VertexArray array;
  for (const auto& entry : list_recipes(job)) {
    const Recipe& recipe = entry.second;
    array.shape = recipe.shape;
    const size_t width = array.width();
    array.values.resize(sites.size() * width);
    parallel_for_small(sites.size(), [&](size_t v) {
      recipe.fill(&rows[sites[v] * columns], vertices[v].normal, &array.values[v * width]);
    });
    file.add(entry.first, 0, array.values);
    if (entry.first != name_of(shown)) continue;
    file.add(stored::kDarkParts, 0,
             find_dark_parts(inputs.setup().read<SeenPoint>(stored::kSeenPoints), array));
  }
  file.add(stored::kHuggingParts, 0, inputs.setup().read<uint32_t>(stored::kHuggingParts));
  file.commit();
}

std::set<std::string> output_names(const Settings& settings,
                                   const std::vector<std::string>& groups) {
  Job job;
  job.settings = settings;
  job.group_names = groups;
  job.constants.row.groups = static_cast<uint32_t>(groups.size());
  std::set<std::string> names;
  if (settings.wants(Output::kVisibility)) names.insert(name_of(Output::kVisibility));
  for (const auto& [name, recipe] : list_recipes(job)) names.insert(name);
  return names;
}

Consolidated read_consolidated(const Job& job) {
  if (job.passes().empty()) return {};
  const PassReader file(job.file_of({PassKind::kConsolidate}));
  Consolidated result{
      {}, file.read<uint32_t>(stored::kHuggingParts), file.read<uint32_t>(stored::kDarkParts)};
  for (const auto& [name, recipe] : list_recipes(job))
    result.data[name] = {recipe.shape, file.read<float>(name)};
  return result;
}

}  // namespace vbake
