#include "bake/compare/summary.h"

#include "bake/compare/surface_shares.h"
#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "io/hash.h"
#include "io/json_text.h"

namespace vbake {
namespace {

OutputSummary summarize_output(const Result& result, const std::string& name,
                               std::span<const std::vector<double>> vertex_areas) {
  const VertexArray& array = result.data.at(name);
  const size_t width = array.width();
  OutputSummary summary{array.shape, Digest().add(array.values).hex(), 0, {}};
  const std::array<size_t, 3> columns = output_of(name).feature_columns();
  for (size_t p = 0; p < result.parts.size(); ++p) {
    const Range vertices = result.parts[p].vertices;
    const auto values =
        std::span(array.values).subspan(vertices.first * width, vertices.count * width);
    const PartNoise noise = result.noise.at(name).parts[p];
    const bool is_finite = std::isfinite(noise.vertex + noise.mean) &&
                           std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
    summary.parts.push_back({mean_features(name, array, vertices), noise, is_finite});
    glm::dvec3 weighted(0);
    double area = 0;
    for (size_t v = 0; is_finite && v < vertices.count; ++v) {
      const float* row = &values[v * width];
      const glm::dvec3 features(row[columns[0]], row[columns[1]], row[columns[2]]);
      summary.level += glm::dot(features, features);
      weighted += features * vertex_areas[p][v];
      area += vertex_areas[p][v];
    }
    summary.parts[p].area_means = area > 0 ? weighted / area : summary.parts[p].means;
  }
  summary.level = std::sqrt(summary.level / 3 / static_cast<double>(result.positions.size()));
  return summary;
}

}  // namespace

glm::dvec3 mean_features(const std::string& output, const VertexArray& array, Range vertices) {
  const size_t width = array.width();
  const auto [x, y, z] = output_of(output).feature_columns();
  glm::dvec3 sum(0);
  for (size_t row = vertices.first * width; row < vertices.end() * width; row += width)
    sum += glm::dvec3(array.values[row + x], array.values[row + y], array.values[row + z]);
  return sum / static_cast<double>(vertices.count);
}

Summary summarize(const Result& result) {
  Summary summary{result.header.settings, {}, {}, {}};
  const auto provenance = nlohmann::json::parse(result.header.provenance);
  if (const auto found = provenance.find("method_revision");
      found != provenance.end() && found->is_number_integer())
    summary.method_revision = *found;
  for (const PartRecord& part : result.parts) {
    summary.paths.push_back(part.path);
    summary.vertex_counts.push_back(part.vertices.count);
  }
  summary.placements.resize(result.parts.size());
  std::vector<std::vector<double>> vertex_areas(result.parts.size());
  parallel_for(result.parts.size(), [&](size_t p) {
    summary.placements[p] = measure_placement(result, p);
    vertex_areas[p] = measure_vertex_areas(result, p);
  });
  summary.bounds = join_bounds(summary.placements);
  for (const auto& [name, array] : result.data) {
    summary.outputs[name] = {};
    if (!result.noise.at(name).vertices.empty()) summary.local_outputs.push_back(name);
  }
  parallel_for(summary.outputs.size(), [&](size_t o) {
    auto& [name, output] = *std::next(summary.outputs.begin(), static_cast<ptrdiff_t>(o));
    output = summarize_output(result, name, vertex_areas);
  });
  return summary;
}

}  // namespace vbake
