#include "bake/compare/summary.h"

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "io/hash.h"
#include "io/json_text.h"

namespace vbake {
namespace {

OutputSummary summarize_output(const Result& result, const std::string& name) {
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
    for (size_t row = 0; is_finite && row < values.size(); row += width) {
      for (const size_t column : columns)
        summary.level += double{values[row + column]} * values[row + column];
    }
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
  parallel_for(result.parts.size(),
               [&](size_t p) { summary.placements[p] = measure_placement(result, p); });
  for (const auto& [name, array] : result.data) {
    summary.outputs[name] = summarize_output(result, name);
    if (!result.noise.at(name).vertices.empty()) summary.local_outputs.push_back(name);
  }
  return summary;
}

}  // namespace vbake
