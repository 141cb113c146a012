#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "bake/result/result_file.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/table.h"
#include "commands/flags/result_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct InfoFlags {
  Path input;
  bool json = false;
  bool parts = false;
};

Json describe_output(const VertexArray& array, size_t vertices) {
  std::vector<size_t> shape = array.shape;
  shape.insert(shape.begin(), vertices);
  if (array.values.empty()) return {{"shape", shape}};
  const auto [low, high] = std::minmax_element(array.values.begin(), array.values.end());
  const double sum = std::accumulate(array.values.begin(), array.values.end(), 0.0);
  return {{"shape", shape},
          {"min", *low},
          {"mean", sum / static_cast<double>(array.values.size())},
          {"max", *high}};
}

Json describe(const InfoFlags& flags) {
  const Result result = read_result(flags.input);
  Json json = {{"format_version", result.content().format_version()},
               {"vertices", result.positions.size()},
               {"new_vertices", result.new_vertices.size()},
               {"triangles", result.triangles.size()},
               {"parts", result.parts.size()},
               {"outputs", Json::object()},
               {"settings", Json::parse(result.header.settings)},
               {"provenance", Json::parse(result.header.provenance)},
               {"timings", Json::parse(result.header.timings)}};
  for (const auto& [name, array] : result.data)
    json["outputs"][name] = describe_output(array, result.positions.size());
  if (!flags.parts) return json;
  for (const PartRecord& part : result.parts) {
    json["part_list"].push_back({{"path", part.path},
                                 {"mesh", part.mesh},
                                 {"material", part.material},
                                 {"vertices", part.vertices.count},
                                 {"triangles", part.triangles.count}});
  }
  return json;
}

// Names are quoted as in JSON, so that one with control codes in it cannot steer the terminal.
std::string format_value(const Json& value) {
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return to_text(value);
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(format_value(item));
  return fmt::format("{}", fmt::join(items, ", "));
}

void print_text(const Json& json) {
  fmt::print(
      "{} vertices{}, {} triangles, {} parts; format version {}\n", format_value(json["vertices"]),
      json["new_vertices"] == 0 ? "" : fmt::format(" ({} new)", format_value(json["new_vertices"])),
      format_value(json["triangles"]), format_value(json["parts"]),
      format_value(json["format_version"]));
  TextTable outputs{{"name", "shape", "min", "mean", "max"}};
  for (const auto& [name, output] : json["outputs"].items()) {
    TextRow& row = outputs.emplace_back(TextRow{printable(name), format_value(output["shape"])});
    for (const char* key : {"min", "mean", "max"})
      row.push_back(fmt::format("{:.4f}", output.value(key, 0.0)));
  }
  fmt::print("\noutputs\n");
  print_columns(outputs, "<<>>>");
  for (const char* section : {"settings", "provenance", "timings"}) {
    TextTable records;
    for (const auto& [key, value] : json[section].items())
      records.push_back({printable(key), format_value(value)});
    fmt::print("\n{}\n", section);
    print_columns(records);
  }
  if (!json.contains("part_list")) return;
  TextTable parts{{"vertices", "triangles", "material", "path"}};
  for (const Json& part : json["part_list"]) {
    TextRow& row = parts.emplace_back();
    for (const std::string& key : parts[0]) row.push_back(format_value(part[key]));
  }
  fmt::print("\nparts\n");
  print_columns(parts, ">>");
}

void run(const InfoFlags& flags) {
  if (flags.input.empty()) reject("name a result, as in: vbake info car.h5");
  (flags.json ? print_json : print_text)(describe(flags));
}

}  // namespace

Command info_command() {
  const auto state = std::make_shared<InfoFlags>();
  return {"info",
          "Describe a result",
          "vbake info car.h5 --parts",
          {result_operand(state->input), switch_flag("parts", "List the parts too", state->parts),
           switch_flag("json", "Print one JSON object", state->json)},
          [state] {
            run(*state);
            return 0;
          }};
}

}  // namespace vbake::cli
