#include <memory>

#include "cli/flags.h"
#include "cli/print.h"
#include "cli/shared_flags.h"
#include "commands/check.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct CheckFlags {
  CheckRequest request;
  bool parts = false;
  bool json = false;
};

std::vector<Flag> limit_flags(Limits& limits) {
  using enum Syntax;
  return {{"min-size", kValue, "X,Y,Z", "Fail an asset that is smaller, in metres",
           [&](Text t) { limits.min_size = parse_vector(t); }},
          {"max-size", kValue, "X,Y,Z", "Fail one that is larger",
           [&](Text t) { limits.max_size = parse_vector(t); }},
          {"max-triangles", kValue, "N", "Fail one that has more",
           [&](Text t) { limits.max_triangles = parse_count(t); }},
          {"max-part-triangles", kValue, "N", "Fail a part that has more",
           [&](Text t) { limits.max_part_triangles = parse_count(t); }},
          list_flag("node-names", "GLOB",
                    "Fail a part whose node matches none of these; repeatable", limits.node_names),
          list_flag("material-names", "GLOB", "The same for its material", limits.material_names)};
}

void list_parts(const Scene& scene, Json& json) {
  for (const Part& part : scene.parts) {
    json["part_list"].push_back({{"path", part.path},
                                 {"mesh", part.mesh},
                                 {"material", scene.materials[part.material].name},
                                 {"triangles", part.triangles.count}});
  }
  for (const Lamp& lamp : scene.lamps) json["lamps"].push_back(lamp.path);
}

Json check_as_json(const CheckFlags& flags) {
  const CheckReport report = check_file(flags.request);
  Json json = {{"passed", true}, {"findings", Json::array()}};
  if (report.scene) {
    const Scene& scene = *report.scene;
    const glm::dvec3 size = measure_bounds(scene).high - measure_bounds(scene).low;
    json.update({{"vertices", scene.positions.size()},
                 {"triangles", scene.triangles.size()},
                 {"parts", scene.parts.size()},
                 {"size", {size.x, size.y, size.z}}});
    if (flags.parts) list_parts(scene, json);
  }
  for (const auto& [fails, kind, part, message] : report.findings) {
    json["findings"].push_back(
        {{"fails", fails}, {"kind", kind}, {"part", part}, {"message", message}});
    if (fails) json["passed"] = false;
  }
  return json;
}

void print_findings(const Json& json, const Path& input) {
  const auto text = [](const Json& value) { return printable(value.get<std::string>()); };
  if (json.contains("part_list")) fmt::print("{:>10}  path, mesh and material\n", "triangles");
  for (const Json& part : json.value("part_list", Json::array())) {
    fmt::print("{:>10}  \"{}\" \"{}\" \"{}\"\n", part["triangles"].get<size_t>(),
               text(part["path"]), text(part["mesh"]), text(part["material"]));
  }
  for (const Json& lamp : json.value("lamps", Json::array()))
    fmt::print("{:>10}  \"{}\"\n", "lamp", text(lamp));
  size_t failures = 0;
  for (const Json& finding : json["findings"]) {
    const std::string part = text(finding["part"]);
    const bool fails = finding["fails"];
    failures += fails ? 1 : 0;
    fmt::print("{}: {}{}\n", fails ? "failed" : "warning",
               part.empty() ? "" : '"' + part + "\": ", text(finding["message"]));
  }
  fmt::print("{}: {} ({} failed, {} warned)\n", input.string(), failures == 0 ? "passed" : "failed",
             failures, json["findings"].size() - failures);
}

int run(const CheckFlags& flags) {
  if (flags.request.input.empty()) reject("name the asset to check, as in: vbake check car.glb");
  const Json json = check_as_json(flags);
  if (flags.json) {
    print_json(json);
  } else {
    print_findings(json, flags.request.input);
  }
  return json["passed"] ? 0 : kFoundSomething;
}

}  // namespace

Command check_command() {
  const auto state = std::make_shared<CheckFlags>();
  return {"check",
          "Say whether an asset is fit to bake",
          "vbake check car.glb --config data/car.toml --parts",
          join_flags(
              {asset_flags(state->request.input, state->request.settings),
               limit_flags(state->request.limits),
               setting_flags(rule_settings, state->request.settings),
               {switch_flag("parts", "List the parts and lamps, as rules see them", state->parts),
                switch_flag("json", "Print one JSON object", state->json)}}),
          [state] { return run(*state); },
          true};
}

}  // namespace vbake::cli
