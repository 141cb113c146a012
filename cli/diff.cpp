#include "commands/diff.h"
#include "bake/compare/verdict.h"
#include "cli/flags.h"
#include "cli/print.h"
#include "cli/table.h"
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

Json describe_point(glm::dvec3 point) { return {point.x, point.y, point.z}; }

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
                   {"position", describe_point(e->max_position)}}}});
  }
  if (const auto& local = difference.local) {
    json["local"] = {{"change", local->change},
                     {"allowed", local->allowed},
                     {"position", describe_point(local->position)},
                     {"radius", local->radius}};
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
  json.update({{"verdict", describe_verdict(found)},
               {"remarks", list_remarks(found)},
               {"identical", found.identical},
               {"method_revision",
                {{"before", found.method_revisions[0]}, {"after", found.method_revisions[1]}}},
               {"settings", Json::object()},
               {"added_parts", found.added_parts},
               {"removed_parts", found.removed_parts},
               {"moved_parts", Json::array()},
               {"unmatched_outputs", found.unmatched_outputs},
               {"outputs", Json::array()},
               {"parts", Json::array()}});
  for (const auto& [key, before, after] : found.settings)
    json["settings"][key] = {{"before", Json::parse(before)}, {"after", Json::parse(after)}};
  if (found.moves.asset_offset) json["asset_offset"] = describe_point(*found.moves.asset_offset);
  for (const Move& move : found.moves.parts) {
    Json& entry =
        json["moved_parts"].emplace_back(Json{{"part", move.part},
                                              {"distance", move.distance},
                                              {"position", describe_point(move.position)}});
    if (move.offset) entry["offset"] = describe_point(*move.offset);
  }
  for (const Difference& whole : found.outputs)
    json["outputs"].push_back(describe_difference(whole));
  for (const Difference& part : found.parts) json["parts"].push_back(describe_difference(part));
  return json;
}

void print_outputs(const Comparison& found) {
  TextTable table{{"", "output", "bias"}};
  if (found.outputs[0].errors) table[0].insert(table[0].end(), {"RMSE", "p99", "max", "at", "in"});
  for (const Difference& whole : found.outputs) {
    TextRow& row =
        table.emplace_back(TextRow{whole.fails() ? "CHANGED" : "", printable(whole.output),
                                   fmt::format("{:+.4f}", whole.bias)});
    if (!whole.errors) continue;
    const Errors& e = *whole.errors;
    for (const double value : {e.rmse, e.p99, e.max}) row.push_back(fmt::format("{:.4f}", value));
    if (e.max == 0) continue;
    row.push_back(format_point(e.max_position, found.asset_size / 10));
    row.push_back('"' + printable(e.max_part) + '"');
  }
  fmt::print("\n");
  print_columns(table, "<<>>>>");
}

void print_changes(const Comparison& found, size_t max_parts) {
  // Moves have a count of their own, so that many of them hide no change of light.
  size_t moves = 0;
  size_t others = 0;
  const std::vector<ChangedPart> parts = list_changed_parts(found);
  const size_t unmatched = found.added_parts.size() + found.removed_parts.size();
  for (size_t p = 0; p < parts.size(); ++p) {
    if (p >= unmatched && ++(p < unmatched + found.moves.parts.size() ? moves : others) > max_parts)
      continue;
    fmt::print("  \"{}\"\n", printable(parts[p].path));
    for (const std::string& reason : parts[p].reasons) fmt::print("    {}\n", printable(reason));
  }
  if (std::max(moves, others) > max_parts)
    fmt::print("  --worst {} lists all of the parts that changed\n", std::max(moves, others));
  for (const Difference& whole : found.outputs) {
    if (whole.fails()) fmt::print("  all parts: {}\n", printable(describe_failure(whole)));
  }
}

void print_file_diff(const FileDiff& file, size_t max_parts, bool is_only_file) {
  if (!file.comparison)
    return fmt::print("{}: FAILED: {}\n", printable(file.name), printable(file.problem));
  const Comparison& found = *file.comparison;
  fmt::print("{}: {}\n", printable(file.name), printable(describe_verdict(found)));
  if (!is_only_file && !file.fails()) return;
  for (const std::string& remark : list_remarks(found)) fmt::print("  {}\n", remark);
  for (const auto& [key, before, after] : found.settings)
    fmt::print("  setting {}: {} to {}\n", printable(key), printable(before), printable(after));
  print_changes(found, max_parts);
  if (!found.outputs.empty() && !found.identical) print_outputs(found);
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
       switch_flag("allow-moves", "List the parts that moved, and fail only on their light",
                   r.options.allow_moves),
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
