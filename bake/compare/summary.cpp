#include "bake/compare/summary.h"

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "io/hash.h"
#include "io/json_text.h"

namespace vbake {
namespace {

using OrderedJson = nlohmann::ordered_json;

// A digest stores values as integers, in steps of the output's level divided by this.
constexpr double kDigestSteps = 2000;

std::array<size_t, 3> feature_columns(const std::string& output, size_t width) {
  return width == 1 ? std::array<size_t, 3>{0, 0, 0} : output_of(output).features;
}

OutputSummary summarize_output(const Result& result, const std::string& name) {
  const VertexArray& array = result.data.at(name);
  const size_t width = array.width();
  OutputSummary summary{array.shape, Digest().add(array.values).hex(), 0, {}};
  const std::array<size_t, 3> columns = feature_columns(name, width);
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

int read_revision(const OrderedJson& json) {
  const auto found = json.find("method_revision");
  return found != json.end() && found->is_number_integer() ? found->get<int>() : 1;
}

Summary read_digest(const OrderedJson& json) {
  Summary summary{to_text(json.at("settings")), {}, {}, {}, read_revision(json)};
  if (!json["settings"].is_object()) reject("its settings are not an object");
  for (const auto& [name, output] : json.at("outputs").items()) {
    summary.outputs[name] = {{}, output.at("hash"), output.at("level"), {}};
    for (const OrderedJson& size : output.at("shape").get_ref<const OrderedJson::array_t&>())
      summary.outputs[name].shape.push_back(read_count<uint32_t>(size));
  }
  for (const auto& [path, numbers] : json.at("parts").items()) {
    summary.paths.push_back(path);
    summary.vertex_counts.push_back(read_count<uint32_t>(numbers.at(0)));
    size_t next = 1;
    for (auto& [name, output] : summary.outputs) {
      const auto steps = numbers.at(next++).get<std::vector<double>>();
      if (steps.size() != (output.shape.empty() ? 2 : 4))
        reject("part \"{}\" has the wrong count of numbers", path);
      const double step = output.level / kDigestSteps;
      const glm::dvec3 means =
          output.shape.empty() ? glm::dvec3(steps[0]) : glm::dvec3(steps[0], steps[1], steps[2]);
      output.parts.push_back({means * step, {0, static_cast<float>(steps.back() * step)}});
    }
  }
  if (summary.paths.empty() || summary.outputs.empty()) reject("it has no part or no output");
  return summary;
}

}  // namespace

glm::dvec3 mean_features(const std::string& output, const VertexArray& array, Range vertices) {
  const size_t width = array.width();
  const auto [x, y, z] = feature_columns(output, width);
  glm::dvec3 sum(0);
  for (size_t row = vertices.first * width; row < vertices.end() * width; row += width)
    sum += glm::dvec3(array.values[row + x], array.values[row + y], array.values[row + z]);
  return sum / static_cast<double>(vertices.count);
}

Summary summarize(const Result& result) {
  Summary summary{result.header.settings,
                  {},
                  {},
                  {},
                  read_revision(OrderedJson::parse(result.header.provenance))};
  for (const PartRecord& part : result.parts) {
    summary.paths.push_back(part.path);
    summary.vertex_counts.push_back(part.vertices.count);
  }
  for (const auto& [name, array] : result.data)
    summary.outputs[name] = summarize_output(result, name);
  return summary;
}

bool is_digest_file(const Path& path) {
  return std::filesystem::is_regular_file(path) &&
         as_text(read_file(path)).find("\"vbake_digest\":") != std::string::npos;
}

void refuse_to_overwrite_digest(const Path& output) {
  if (extension_of(output) == ".json" && is_digest_file(output))
    reject("{}: it is a digest, which only `diff --accept` replaces", output.string());
}

// Writes a line for each part, so that version control shows which parts have changed.
std::string encode_digest(const Summary& summary) {
  OrderedJson outputs;
  for (const auto& [name, output] : summary.outputs)
    outputs[name] = {{"shape", output.shape}, {"hash", output.hash}, {"level", output.level}};
  std::string text = fmt::format(
      "{{\"vbake_digest\": {},\n\"method_revision\": {},\n\"settings\": {},\n\"outputs\": "
      "{},\n\"parts\": {{",
      kDigestFormatVersion, summary.method_revision, summary.settings, to_text(outputs));
  for (size_t p = 0; p < summary.paths.size(); ++p) {
    OrderedJson numbers = {summary.vertex_counts[p]};
    for (const auto& [name, output] : summary.outputs) {
      const PartSummary& part = output.parts[p];
      if (!part.is_finite)
        reject("the {} of part \"{}\" has NaN or infinite values", name, summary.paths[p]);
      const double steps = output.level > 0 ? kDigestSteps / output.level : 0;
      OrderedJson& own = numbers.emplace_back();
      for (int c = 0; c < (output.shape.empty() ? 1 : 3); ++c)
        own.push_back(std::llround(part.means[c] * steps));
      own.push_back(std::llround(std::min(std::ceil(part.noise.mean * steps), 1e15)));
    }
    text += fmt::format("{}\n{}:{}", p == 0 ? "" : ",", to_text(OrderedJson(summary.paths[p])),
                        to_text(numbers));
  }
  return text + "\n}}\n";
}

Summary decode_digest(std::string_view text) {
  const auto json = with_error_context("not a vbake digest, or damaged",
                                       [&] { return parse_shallow<OrderedJson>(text); });
  if (!json.contains("vbake_digest")) reject("not a vbake digest");
  if (json["vbake_digest"] != kDigestFormatVersion)
    reject("its format version is {}, newer than the {} that this vbake reads",
           to_text(json["vbake_digest"]), kDigestFormatVersion);
  return with_error_context("damaged", [&] { return read_digest(json); });
}

}  // namespace vbake
