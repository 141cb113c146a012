#include "commands/diff.h"
#include "bake/compare/verdict.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/table.h"
#include "commands/flags/result_flags.h"
#include "commands/json_reports.h"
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
  int status = report.changed() ? kFoundSomething : 0;
  for (const FileDiff& file : report.files) {
    if (!flags.json && !flags.quiet) print_file_diff(file, flags.worst, report.files.size() == 1);
    if (!file.is_bad_input) continue;
    fmt::print(stderr, "vbake: error: {}\n", printable(file.problem));
    status = kBadInput;
  }
  if (flags.json) print_json(describe_diff(report));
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
  return {"diff", "Say whether a bake has changed by more than its noise",
          "vbake diff car.digest.json car.h5 --accept\n  vbake diff car.digest.json car.h5 --junit "
          "diff.xml\n  vbake diff before.h5 after.h5 --heat-map heat.png",
          join_flags(
              {{{"before", kOperand, "FILE", "A result (.h5), a digest (.json) or a folder of them",
                 [&r](Text t) { r.before = t; }},
                {"after", kOperand, "FILE", "The same", [&r](Text t) { r.after = t; }}},
               diff_flags(r),
               {switch_flag("accept", "Write the second's digest to the first, and compare nothing",
                            state->accept),
                count_flag("worst", "How many parts to list ({})", state->worst),
                switch_flag("json", "Print one JSON object", state->json),
                switch_flag("quiet", "Print no findings; the exit status tells", state->quiet)}}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
