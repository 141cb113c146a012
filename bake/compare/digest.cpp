#include "bake/compare/digest.h"

#include "bake/compare/kept_light.h"
#include "io/json_text.h"

namespace vbake {
namespace {

using OrderedJson = nlohmann::ordered_json;

// A digest stores values as integers, in steps of the output's level divided by this.
constexpr double kDigestSteps = 2000;

// Lengths are rounded to a 10,000th of the part's size or finer, and its area to as many digits.
OrderedJson describe_placement(const Placement& placement) {
  const auto shorten = [](double value, double size) {
    const int decimals = size > 0 ? 4 - static_cast<int>(std::floor(std::log10(size))) : 17;
    return OrderedJson::parse(fmt::format("{:.{}f}", value, std::max(decimals, 0)));
  };
  OrderedJson numbers;
  for (const glm::dvec3 point : {placement.bounds.low, placement.bounds.high, placement.centroid}) {
    for (int axis = 0; axis < 3; ++axis)
      numbers.push_back(shorten(point[axis], placement.bounds.diagonal()));
  }
  numbers.push_back(shorten(placement.area, placement.area));
  numbers.push_back(placement.positions_hash);
  numbers.push_back(placement.triangles_hash);
  numbers.push_back(placement.is_refined ? 1 : 0);
  return numbers;
}

Placement read_placement(const OrderedJson& numbers) {
  const auto point = [&](size_t first) {
    return glm::dvec3(numbers.at(first).get<double>(), numbers.at(first + 1).get<double>(),
                      numbers.at(first + 2).get<double>());
  };
  Placement placement{{point(0), point(3)}, point(6),       numbers.at(9),
                      numbers.at(10),       numbers.at(11), numbers.at(12) == 1};
  if (glm::any(glm::greaterThan(placement.bounds.low, placement.bounds.high)) ||
      placement.area < 0 ||
      !std::isfinite(placement.bounds.diagonal() + glm::length(placement.centroid)))
    reject("a part has impossible bounds or area");
  return placement;
}

double steps_of(const OutputSummary& output) {
  return output.level > 0 ? kDigestSteps / output.level : 0;
}

// Each is given less the mean of the vertices, which is shorter.
OrderedJson describe_area_means(const Summary& summary, size_t part) {
  OrderedJson numbers;
  for (const auto& [name, output] : summary.outputs) {
    const PartSummary& own = output.parts[part];
    for (int c = 0; c < output.count_features(); ++c)
      numbers.push_back(std::llround(own.area_means[c] * steps_of(output)) -
                        std::llround(own.means[c] * steps_of(output)));
  }
  return numbers;
}

void read_area_means_of_last_part(const OrderedJson& numbers, Summary& summary) {
  size_t next = 0;
  for (auto& [name, output] : summary.outputs) {
    glm::dvec3 steps(numbers.at(next++).get<double>());
    for (int c = 1; c < output.count_features(); ++c) steps[c] = numbers.at(next++);
    output.parts.back().area_means =
        output.parts.back().means + steps * (output.level / kDigestSteps);
  }
}

Summary read_digest(const OrderedJson& json) {
  Summary summary{to_text(json.at("settings")),
                  {},
                  {},
                  {},
                  read_count<int>(json.value("method_revision", OrderedJson(1)))};
  if (!json["settings"].is_object()) reject("its settings are not an object");
  for (const auto& [name, output] : json.at("outputs").items()) {
    summary.outputs[name] = {{}, output.at("hash"), output.at("level"), {}};
    if (summary.outputs[name].level < 0) reject("an output's level is below 0");
    for (const OrderedJson& size : output.at("shape").get_ref<const OrderedJson::array_t&>())
      summary.outputs[name].shape.push_back(read_count<uint32_t>(size));
  }
  std::map<size_t, size_t> parts_by_number;
  const bool has_placements = json.contains("neighbourhoods");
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
    if (!has_placements) continue;
    summary.placements.push_back(read_placement(numbers.at(next)));
    read_area_means_of_last_part(numbers.at(next + 1), summary);
    parts_by_number.emplace(read_count<uint32_t>(numbers.at(next + 2)), summary.paths.size() - 1);
  }
  if (summary.paths.empty() || summary.outputs.empty()) reject("it has no part or no output");
  if (has_placements) {
    const OrderedJson& kept = json["neighbourhoods"];
    unpack_kept_light(
        {kept.at("outputs"), read_count<uint32_t>(kept.at("count")), kept.at("numbers")},
        parts_by_number, summary);
    summary.bounds = join_bounds(summary.placements);
  }
  return summary;
}

}  // namespace

bool is_digest_file(const Path& path) {
  return std::filesystem::is_regular_file(path) &&
         as_text(read_file(path)).find("\"vbake_digest\":") != std::string::npos;
}

void refuse_to_overwrite_digest(const Path& output) {
  if (extension_of(output) == ".json" && is_digest_file(output))
    reject("{}: it is a digest, which only `diff --accept` replaces", output.string());
}

// Writes a line for each part, so that version control shows which parts have changed.
std::string encode_digest(const Baseline& bake) {
  Summary summary = bake.summary;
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
      const double steps = steps_of(output);
      OrderedJson& own = numbers.emplace_back();
      for (int c = 0; c < output.count_features(); ++c)
        own.push_back(std::llround(part.means[c] * steps));
      own.push_back(std::llround(std::min(std::ceil(part.noise.mean * steps), 1e15)));
    }
    // Its number ties it to its neighbourhoods, even if the file's parts are sorted or renamed.
    if (!summary.placements.empty())
      numbers.insert(numbers.end(), {describe_placement(summary.placements[p]),
                                     describe_area_means(summary, p), p});
    text += fmt::format("{}\n{}:{}", p == 0 ? "" : ",", to_text(OrderedJson(summary.paths[p])),
                        to_text(numbers));
  }
  if (summary.placements.empty()) return text + "\n}}\n";
  if (bake.result) keep_light(*bake.result, summary);
  const auto [names, count, numbers] = pack_kept_light(summary);
  return text + fmt::format("\n}},\n\"neighbourhoods\": {}}}\n",
                            to_text(OrderedJson{
                                {"outputs", names}, {"count", count}, {"numbers", numbers}}));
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
