#include "commands/diff.h"
#include "cli/flags.h"
#include "cli/print.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct DiffFlags {
  DiffRequest request;
  uint32_t worst = 10;
  bool accept = false;
  bool json = false;
  bool quiet = false;
};

Json describe_difference(const Difference& difference) {
  Json json = {{"output", difference.output},
               {"changed", difference.fails()},
               {"score", difference.score},
               {"test", difference.test},
               {"bias", difference.bias}};
  if (difference.part) json.update({{"part", *difference.part}, {"remeshed", difference.remeshed}});
  if (const auto& e = difference.errors) {
    json.update({{"rmse", e->rmse},
                 {"p99", e->p99},
                 {"max", e->max},
                 {"max_at",
                  {{"part", e->max_part},
                   {"vertex", e->max_vertex},
                   {"position", {e->max_position.x, e->max_position.y, e->max_position.z}}}}});
  }
  return json;
}

Json describe_file_diff(const FileDiff& file) {
  Json json = {{"name", file.name}, {"changed", file.fails()}};
  if (!file.comparison) {
    json["problem"] = file.problem;
    return json;
  }
  const Comparison& found = *file.comparison;
  json.update({{"identical", found.identical},
               {"method_revision",
                {{"before", found.method_revisions[0]}, {"after", found.method_revisions[1]}}},
               {"settings", Json::object()},
               {"added_parts", found.added_parts},
               {"removed_parts", found.removed_parts},
               {"unmatched_outputs", found.unmatched_outputs},
               {"outputs", Json::array()},
               {"parts", Json::array()}});
  for (const auto& [key, before, after] : found.settings)
    json["settings"][key] = {{"before", Json::parse(before)}, {"after", Json::parse(after)}};
  for (const Difference& whole : found.outputs)
    json["outputs"].push_back(describe_difference(whole));
  for (const Difference& part : found.parts) json["parts"].push_back(describe_difference(part));
  return json;
}

void print_difference(const Difference& difference) {
  fmt::print("  {:<8}{:<22}{:+9.4f}", difference.fails() ? "CHANGED" : "", difference.output,
             difference.bias);
  if (const auto& e = difference.errors)
    fmt::print("{:9.4f}{:9.4f}{:9.4f}", e->rmse, e->p99, e->max);
  if (difference.part)
    fmt::print("  \"{}\"{}", printable(*difference.part), difference.remeshed ? " (remeshed)" : "");
  if (const auto& e = difference.errors; e && e->max > 0) {
    fmt::print("  max at {:.4g}, {:.4g}, {:.4g}", e->max_position.x, e->max_position.y,
               e->max_position.z);
    if (!difference.part) fmt::print(" in \"{}\"", printable(e->max_part));
  }
  fmt::print("\n");
}

// Lists each part once, with its worst output.
std::vector<Difference> list_worst_parts(const Comparison& found) {
  std::set<std::optional<std::string>> seen;
  std::vector<Difference> worst;
  std::ranges::copy_if(found.parts, std::back_inserter(worst),
                       [&](const Difference& d) { return seen.insert(d.part).second; });
  return worst;
}

void print_comparison(const Comparison& found, size_t max_parts) {
  if (const std::string change = found.describe_method_change(); !change.empty())
    fmt::print("  {}\n", change);
  for (const auto& [key, before, after] : found.settings)
    fmt::print("  setting {}: {} to {}\n", printable(key), printable(before), printable(after));
  for (const std::string& path : found.added_parts)
    fmt::print("  added part \"{}\"\n", printable(path));
  for (const std::string& path : found.removed_parts)
    fmt::print("  removed part \"{}\"\n", printable(path));
  for (const std::string& name : found.unmatched_outputs)
    fmt::print("  output {} is not in both, or has other bands\n", printable(name));
  if (found.outputs.empty() || (found.identical && !found.changed())) return;
  fmt::print("  {:<30}{:>9}{}\n", "", "bias",
             found.outputs[0].errors ? "     RMSE      p99      max" : "");
  std::ranges::for_each(found.outputs, print_difference);
  const std::vector<Difference> worst = list_worst_parts(found);
  fmt::print("  {} of {} parts changed{}\n", std::ranges::count_if(worst, &Difference::fails),
             worst.size(), max_parts > 0 ? "; the worst:" : "");
  std::ranges::for_each(std::span(worst).first(std::min(max_parts, worst.size())),
                        print_difference);
  for (const Difference& whole : found.outputs) {
    if (whole.fails()) fmt::print("  all parts: {}\n", describe_failure(whole));
  }
  if (worst[0].fails())
    fmt::print("  \"{}\": {}\n", printable(worst[0].part.value()), describe_failure(worst[0]));
}

void print_file_diff(const FileDiff& file, size_t max_parts, bool is_only_file) {
  if (!file.comparison)
    return fmt::print("{}: FAILED: {}\n", printable(file.name), printable(file.problem));
  fmt::print("{}: {}\n", printable(file.name),
             file.fails()                 ? "CHANGED"
             : file.comparison->identical ? "identical"
                                          : "no change beyond what is allowed");
  if (is_only_file || file.fails()) print_comparison(*file.comparison, max_parts);
}

int accept(const DiffFlags& flags) {
  if (flags.request.junit || !flags.request.heat_maps.empty())
    reject("--accept compares nothing, so it writes no --junit or --heat-map");
  const auto [written, orphans] = accept_bakes(flags.request.before, flags.request.after);
  if (flags.json) print_json({{"files", names_of(written)}, {"orphans", names_of(orphans)}});
  if (flags.quiet) return 0;
  for (const Path& file : orphans)
    print_note(file, "it has no bake any more; remove it, or it will fail as missing");
  for (const Path& file : written) fmt::print(stderr, "wrote {}\n", file.string());
  return 0;
}

int run(const DiffFlags& flags) {
  if (flags.request.after.empty()) reject("name two results, as in: vbake diff before.h5 after.h5");
  if (flags.accept) return accept(flags);
  const DiffReport report = diff_files(flags.request);
  const bool changed = std::ranges::any_of(report.files, &FileDiff::fails);
  Json json = {{"changed", changed}};
  int status = changed ? kFoundSomething : 0;
  for (const FileDiff& file : report.files) {
    if (flags.json) json["files"].push_back(describe_file_diff(file));
    if (!flags.json && !flags.quiet) print_file_diff(file, flags.worst, report.files.size() == 1);
    if (!file.is_bad_input) continue;
    fmt::print(stderr, "vbake: error: {}\n", printable(file.problem));
    status = kBadInput;
  }
  if (flags.json) print_json(json);
  if (flags.quiet) return status;
  for (const Path& path : flags.request.heat_maps)
    fmt::print(stderr, "wrote {}, where yellow is a difference of {:.3g} in {}\n", path.string(),
               report.heat_scale_max, report.heat_output);
  return status;
}

}  // namespace

Command diff_command() {
  using enum Syntax;
  const auto state = std::make_shared<DiffFlags>();
  DiffRequest& r = state->request;
  const auto tolerance = [](const char* name, const char* help, std::optional<double>& target) {
    return Flag{name, kValue, "V", help, [&target](Text t) { target = parse_number(t); }};
  };
  return {
      "diff",
      "Say whether a bake has changed by more than its noise",
      "vbake diff car.digest.json car.h5 --accept\n  vbake diff car.digest.json car.h5 --junit "
      "diff.xml\n  vbake diff before.h5 after.h5 --heat-map heat.png",
      {{"before", kOperand, "FILE", "A result (.h5), a digest (.json) or a folder of them",
        [&r](Text t) { r.before = t; }},
       {"after", kOperand, "FILE", "The same", [&r](Text t) { r.after = t; }},
       {"outputs", kList, "A,B", "Compare these alone (all)",
        [&r](Text t) {
          for (const std::string_view name : split_list(t)) r.options.outputs.emplace(name);
        }},
       switch_flag("exact", "Compare bits", r.options.exact),
       tolerance("max-rmse", "A tolerance for each part, in place of the noise",
                 r.options.max_rmse),
       tolerance("max-bias", "The same for its mean", r.options.max_bias),
       tolerance("max-p99", "The same for the 99th percentile of its vertices", r.options.max_p99),
       tolerance("max-difference", "The same for its worst vertex", r.options.max_error),
       switch_flag("accept", "Write the second's digest to the first, and compare nothing",
                   state->accept),
       {"heat-map", kPaths, "FILE", "Where they differ, as a .png or a .glb; repeatable",
        [&r](Text t) { r.heat_maps.emplace_back(t); }},
       {"junit", kPath, "FILE.xml", "Write the findings for a build server",
        [&r](Text t) { r.junit = t; }},
       count_flag("worst", "How many parts to list ({})", state->worst),
       switch_flag("json", "Print one JSON object", state->json),
       switch_flag("quiet", "Print no findings; the exit status tells", state->quiet)},
      [state] { return run(*state); }};
}

}  // namespace vbake::cli
