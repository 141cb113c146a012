#include <memory>

#include "cli/command.h"
#include "cli/print.h"
#include "commands/check.h"
#include "commands/flags/asset_flags.h"
#include "commands/json_reports.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct CheckFlags {
  CheckRequest request;
  bool parts = false;
  bool all = false;
  bool json = false;
};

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
  const Json json = describe_check(report, flags.parts);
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
          {check_flags(state->request),
           {switch_flag("parts", "List the parts and lamps, as rules see them", state->parts),
            switch_flag("all", "List every warning, not the first few of each kind", state->all),
            switch_flag("json", "Print one JSON object", state->json)}}),
      [state] { return run(*state); },
      true};
}

}  // namespace vbake::cli
