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
  bool all = false;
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

Json check_as_json(const CheckReport& report, const CheckFlags& flags) {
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
  for (const auto& [fails, kind, part, message, is_remark] : report.findings) {
    json["findings"].push_back({{"fails", fails},
                                {"kind", kind},
                                {"part", part},
                                {"message", message},
                                {"remark", is_remark}});
    if (fails) json["passed"] = false;
  }
  return json;
}

void print_findings(std::span<const Finding> findings, bool lists_all) {
  constexpr size_t kListedOfEachKind = 5;
  const auto heading_of = [](const Finding& finding) {
    return finding.fails ? "Failures" : title_of(finding);
  };
  while (!findings.empty()) {
    const Finding& first = findings[0];
    size_t count = 1;
    while (count < findings.size() && heading_of(findings[count]) == heading_of(first)) ++count;
    const size_t listed =
        first.fails || lists_all || count <= kListedOfEachKind + 1 ? count : kListedOfEachKind;
    fmt::print("{} ({})\n", heading_of(first), count);
    for (const Finding& finding : findings.first(listed))
      fmt::print("{}: {}{}\n",
                 first.fails       ? "failed"
                 : first.is_remark ? "note"
                                   : "warning",
                 finding.part.empty() ? "" : '"' + printable(finding.part) + "\": ",
                 printable(finding.message));
    if (listed < count) fmt::print("and {} more, which --all lists\n", count - listed);
    fmt::print("\n");
    findings = findings.subspan(count);
  }
}

void print_parts(const Json& json) {
  const auto text = [](const Json& value) { return printable(value.get<std::string>()); };
  if (json.contains("part_list")) fmt::print("{:>10}  path, mesh and material\n", "triangles");
  for (const Json& part : json.value("part_list", Json::array())) {
    fmt::print("{:>10}  \"{}\" \"{}\" \"{}\"\n", part["triangles"].get<size_t>(),
               text(part["path"]), text(part["mesh"]), text(part["material"]));
  }
  for (const Json& lamp : json.value("lamps", Json::array()))
    fmt::print("{:>10}  \"{}\"\n", "lamp", text(lamp));
}

void print_outcome(std::span<const Finding> findings, const Path& input) {
  const auto failures = std::ranges::count_if(findings, &Finding::fails);
  const auto remarks = std::ranges::count_if(findings, &Finding::is_remark);
  fmt::print("{}: {} ({} failed, {} warned)\n", input.string(), failures == 0 ? "passed" : "failed",
             failures, std::ssize(findings) - failures - remarks);
}

int run(const CheckFlags& flags) {
  if (flags.request.input.empty()) reject("name the asset to check, as in: vbake check car.glb");
  const CheckReport report = check_file(flags.request);
  const Json json = check_as_json(report, flags);
  if (flags.json) {
    print_json(json);
  } else {
    print_findings(report.findings, flags.all);
    print_parts(json);
    print_outcome(report.findings, flags.request.input);
  }
  return json["passed"] ? 0 : kFoundSomething;
}

}  // namespace

Command check_command() {
  const auto state = std::make_shared<CheckFlags>();
  return {
      "check",
      "Say whether an asset is fit to bake",
      "vbake check car.glb --config data/car.toml --parts",
      join_flags(
          {asset_flags(state->request.input, state->request.settings),
           limit_flags(state->request.limits),
           setting_flags(rule_settings, state->request.settings),
           {switch_flag("parts", "List the parts and lamps, as rules see them", state->parts),
            switch_flag("all", "List every warning, not the first few of each kind", state->all),
            switch_flag("json", "Print one JSON object", state->json)}}),
      [state] { return run(*state); },
      true};
}

}  // namespace vbake::cli
