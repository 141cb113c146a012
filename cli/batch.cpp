#include <list>
#include <memory>

#include "cli/bake_flags.h"
#include "cli/config_file.h"
#include "cli/flags.h"
#include "cli/run_flags.h"
#include "commands/batch.h"
#include "io/bad_input.h"
#include "io/glob.h"

namespace vbake::cli {
namespace {

struct AssetTable {
  std::string origin;
  std::string name;
  BakeRequest request;
};

struct BatchCommand {
  BatchRequest request;
  Verbosity verbosity;
  std::vector<std::pair<std::string, std::string>> given;  // bake flags, to set for every asset
  std::list<AssetTable> tables;
};

std::vector<Flag> batch_flags(BatchCommand& command) {
  BatchRequest& request = command.request;
  return join_flags({worker_flags(request.run),
                     executor_flags(request.run),
                     {{"shard-above", Syntax::kValue, "SECONDS",
                       "Shard a bake that would take one core longer than about this (600)",
                       [&](Text t) { request.shard_above = parse_number(t); }}},
                     verbosity_flags(command.verbosity)});
}

std::vector<Flag> deferred_bake_flags(BatchCommand& command) {
  const auto probe = std::make_shared<BakeRequest>();
  std::vector<Flag> flags;
  for (Flag flag : bake_flags(*probe)) {
    if (flag.syntax == Syntax::kOperand || flag.syntax == Syntax::kTables) continue;
    flag.set = [&command, probe, name = flag.name, check = flag.set](Text t) {
      check(t);
      command.given.emplace_back(name, t);
    };
    flags.push_back(flag);
  }
  return flags;
}

std::vector<Flag> begin_asset(BatchCommand& command, Text origin) {
  AssetTable& table = command.tables.emplace_back();
  table.origin = origin;
  std::vector<Flag> flags = bake_flags(table.request);
  for (const auto& [name, text] : command.given)
    std::ranges::find(flags, name, &Flag::name)->set(text);
  flags.push_back({"name", Syntax::kValue, "", "", [&table](Text t) { table.name = t; }});
  return flags;
}

void read_batch_file(BatchCommand& command, const std::vector<Flag>& own,
                     std::set<std::string> ignored) {
  for (const char* key : {"input", "pose", "rule"}) ignored.erase(key);
  if (command.request.file.empty()) reject("name a list of assets, as in: vbake batch cars.toml");
  apply_config_to_each(command.request.file, own, ignored, "asset",
                       [&](Text origin) { return begin_asset(command, origin); });
  if (command.tables.empty())
    reject("{}: it has no [[asset]] table", command.request.file.string());
}

// A pattern that matches nothing is returned as it is, and later fails as a missing file.
std::set<Path> expand_input(const Path& input) {
  std::set<Path> files;
  std::error_code absent;
  if (std::filesystem::exists(input, absent)) return {input};
  for (const auto& entry : std::filesystem::directory_iterator(input.parent_path() / ".", absent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && matches_name(input.filename(), name))
      files.insert(input.parent_path() / name);
  }
  return files.empty() ? std::set{input} : files;
}

void fill_in_name(Path& path, const std::string& name) {
  const std::string placeholder = "{name}";
  std::string text = path;
  for (size_t at = text.find(placeholder); at != std::string::npos;
       at = text.find(placeholder, at + name.size()))
    text.replace(at, placeholder.size(), name);
  path = text;
}

std::vector<BakeRequest> list_assets(const std::list<AssetTable>& tables) {
  std::vector<BakeRequest> assets;
  std::set<Path> named;
  for (const AssetTable& table : tables) {
    if (table.request.input.empty()) reject("{}: the asset has no input", table.origin);
    require_companions(table.request.settings);
    for (const Path& input : expand_input(table.request.input)) {
      BakeRequest& asset = assets.emplace_back(table.request);
      asset.input = input;
      if (input == table.request.input) named.insert(input);
      const std::string name = table.name.empty() ? input.stem().string() : table.name;
      for (Path& output : asset.outputs) fill_in_name(output, name);
      if (asset.ground_shadow) fill_in_name(*asset.ground_shadow, name);
    }
  }
  // Drop the inputs that a pattern matched but that are the batch's own outputs from an earlier
  // run.
  std::set<Path> written;
  for (const BakeRequest& asset : assets) {
    for (const Path& output : asset.outputs) {
      if (canonical_name(output) != canonical_name(asset.input))
        written.insert(canonical_name(output));
    }
  }
  std::erase_if(assets, [&](const BakeRequest& asset) {
    return !named.contains(asset.input) && written.contains(canonical_name(asset.input));
  });
  return assets;
}

std::string_view name_of_outcome(const AssetReport& asset) {
  return kAssetOutcomeNames.at(static_cast<size_t>(asset.outcome));
}

Json describe_batch(const BatchRequest& request, const BatchReport& report) {
  Json json = {{"baked", 0},
               {"reused", 0},
               {"failed", 0},
               {"tasks_run", report.tasks_run},
               {"seconds", report.seconds}};
  for (size_t a = 0; a < report.assets.size(); ++a) {
    const AssetReport& asset = report.assets[a];
    const std::vector<Path> files = request.assets[a].output_files();
    Json& count = json[std::string(name_of_outcome(asset))];
    count = count.get<int>() + 1;
    json["assets"].push_back({{"input", request.assets[a].input.string()},
                              {"outcome", name_of_outcome(asset)},
                              {"files", names_of(files)},
                              {"triangles", asset.triangles},
                              {"rays", asset.rays},
                              {"seconds", asset.seconds},
                              {"host", asset.host},
                              {"sharded", !asset.job.empty()},
                              {"notes", asset.notes},
                              {"explain", describe_reasons(asset.reasons)},
                              {"failure", asset.failure}});
  }
  if (request.run.trace) json["critical_path"] = describe_critical_path(report.critical_path);
  return json;
}

void print_table(const BatchRequest& request, const BatchReport& report,
                 const Verbosity& verbosity) {
  fmt::print(stderr, "{:<8}{:>11}{:>13}{:>9}  asset\n", "", "triangles", "rays", "seconds");
  for (size_t a = 0; a < report.assets.size(); ++a) {
    const AssetReport& asset = report.assets[a];
    fmt::print(stderr, "{:<8}{:>11}{:>13}{:9.1f}  {}\n", name_of_outcome(asset), asset.triangles,
               asset.rays, asset.seconds, printable(request.assets[a].input));
    for (const std::string& note : asset.notes) fmt::print(stderr, "  note: {}\n", printable(note));
    if (verbosity.explain && !asset.reasons.empty())
      fmt::print(stderr, "  {}\n", printable(asset.reasons.back().cause));
  }
}

int run(BatchCommand& command) {
  BatchRequest& request = command.request;
  request.assets = list_assets(command.tables);
  std::optional<ProgressMeter> meter;
  attach_progress(request.run, meter.emplace(), command.verbosity);
  const BatchReport report = bake_batch(request);
  meter.reset();

  const Json json = describe_batch(request, report);
  if (command.verbosity.json) print_json(json);
  if (!command.verbosity.quiet) {
    print_critical_path(report.critical_path);
    print_table(request, report, command.verbosity);
    fmt::print(stderr, "{} baked, {} reused and {} failed in {:.1f} s\n", json["baked"].dump(),
               json["reused"].dump(), json["failed"].dump(), report.seconds);
  }
  int status = 0;
  for (size_t a = 0; a < report.assets.size(); ++a) {
    const AssetReport& asset = report.assets[a];
    if (asset.outcome != AssetOutcome::kFailed) continue;
    fmt::print(stderr, "vbake: error: {}: {}\n", printable(request.assets[a].input.filename()),
               printable(asset.failure));
    status = std::max(status, asset.is_bad_input ? kBadInput : kMachineFailed);
  }
  return status;
}

}  // namespace

Command batch_command() {
  const auto state = std::make_shared<BatchCommand>();
  const std::vector<Flag> own = batch_flags(*state);
  Command command{"batch", "Bake many assets, with shared settings and overrides",
                  "vbake batch cars.toml --executor slurm --work /farm/vbake",
                  join_flags({{{"file", Syntax::kOperand, "FILE.toml",
                                "Settings for all, then an [[asset]] table for each",
                                [state](Text t) { state->request.file = t; }}},
                              own,
                              deferred_bake_flags(*state)}),
                  [state] { return run(*state); }};
  command.read_own_config = [state, own](const auto& ignored) {
    read_batch_file(*state, own, ignored);
  };
  return command;
}

}  // namespace vbake::cli
