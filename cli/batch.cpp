#include <memory>

#include "cli/command.h"
#include "cli/run_output.h"
#include "commands/batch.h"
#include "commands/flags/asset_flags.h"
#include "commands/flags/config_file.h"
#include "commands/flags/run_flags.h"
#include "commands/json_reports.h"
#include "io/bad_input.h"
#include "io/glob.h"

namespace vbake::cli {
namespace {

constexpr std::string_view kNamePlaceholder = "{name}";

struct BatchCommand {
  BatchRequest request;
  Verbosity verbosity;
  std::vector<std::pair<std::string, std::string>> given;  // bake flags, to set for every asset
  std::vector<ConfigTable> tables;
};

struct NamedRequest {
  std::string name;  // empty for the name of the input's file
  BakeRequest request;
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

NamedRequest read_asset(const BatchCommand& command, const ConfigTable& table,
                        const std::optional<Path>& config) {
  NamedRequest asset;
  std::vector<Flag> flags = bake_flags(asset.request);
  for (const auto& [name, text] : command.given)
    std::ranges::find(flags, name, &Flag::name)->set(text);
  flags.push_back({"name", Syntax::kValue, "", "", [&asset](Text t) { asset.name = t; }});
  table.apply(flags, config);
  return asset;
}

void read_batch_file(BatchCommand& command, const std::vector<Flag>& own,
                     std::set<std::string> ignored) {
  for (const char* key : {"input", "pose", "rule"}) ignored.erase(key);
  if (command.request.file.empty()) reject("name a list of assets, as in: vbake batch cars.toml");
  command.tables = read_config_tables(command.request.file, own, ignored, "asset");
  if (command.tables.empty())
    reject("{}: it has no [[asset]] table", command.request.file.string());
}

// A pattern that matches nothing is returned as it is, and later fails as a missing file.
std::set<Path> expand_input(const Path& input) {
  std::set<Path> files;
  std::error_code absent;
  if (std::filesystem::exists(input, absent)) return {input};
  for (const Path& entry : list_folder(input.parent_path(), absent)) {
    const std::string name = entry.filename();
    if (!name.starts_with('.') && matches_name(input.filename(), name))
      files.insert(input.parent_path() / name);
  }
  return files.empty() ? std::set{input} : files;
}

void fill_in_name(Path& path, const std::string& name) {
  std::string text = path;
  for (size_t at = text.find(kNamePlaceholder); at != std::string::npos;
       at = text.find(kNamePlaceholder, at + name.size()))
    text.replace(at, kNamePlaceholder.size(), name);
  path = text;
}

bool has_name_placeholder(const std::optional<Path>& path) {
  return path && path->native().find(kNamePlaceholder) != std::string::npos;
}

// One of the files that a table's input matches.
struct ListedAsset {
  const ConfigTable* table;
  std::string name;
  bool is_from_pattern;
  BakeRequest request;
  std::optional<Path> named_config{};  // one whose path has the asset's name, until it is read

  void fill_in_outputs() {
    for (Path& output : request.outputs) fill_in_name(output, name);
    if (request.ground_shadow) fill_in_name(*request.ground_shadow, name);
  }
};

std::vector<ListedAsset> match_inputs(const BatchCommand& command) {
  std::vector<ListedAsset> assets;
  for (const ConfigTable& table : command.tables) {
    const auto [name, request] = read_asset(
        command, table, has_name_placeholder(table.config) ? std::nullopt : table.config);
    if (request.input.empty()) reject("{}: the asset has no input", table.origin);
    for (const Path& input : expand_input(request.input)) {
      assets.push_back(
          {&table, name.empty() ? input.stem().string() : name, input != request.input, request});
      ListedAsset& asset = assets.back();
      asset.request.input = input;
      asset.fill_in_outputs();
      if (has_name_placeholder(table.config))
        fill_in_name(asset.named_config.emplace(*table.config), asset.name);
    }
  }
  return assets;
}

void read_named_config(const BatchCommand& command, ListedAsset& asset) {
  const Path input = asset.request.input;
  asset.request = read_asset(command, *asset.table, std::exchange(asset.named_config, {})).request;
  asset.request.input = input;
  asset.fill_in_outputs();
}

// Drops the inputs that a pattern matched but that are the batch's own outputs from an earlier run.
void drop_earlier_outputs(std::vector<ListedAsset>& assets) {
  std::set<Path> written;
  for (const ListedAsset& asset : assets) {
    for (const Path& output : asset.request.outputs) {
      if (canonical_name(output) != canonical_name(asset.request.input))
        written.insert(canonical_name(output));
    }
  }
  std::erase_if(assets, [&](const ListedAsset& asset) {
    return asset.is_from_pattern && written.contains(canonical_name(asset.request.input));
  });
}

// An earlier output has no config, and may be known for one only from another asset's config. So a
// config that is missing is an error only once those outputs are dropped.
std::vector<BakeRequest> list_assets(const BatchCommand& command) {
  std::vector<ListedAsset> listed = match_inputs(command);
  for (ListedAsset& asset : listed) {
    if (asset.named_config && is_present(*asset.named_config)) read_named_config(command, asset);
  }
  drop_earlier_outputs(listed);
  std::vector<BakeRequest> assets;
  for (ListedAsset& asset : listed) {
    if (asset.named_config) read_named_config(command, asset);
    require_companions(asset.request.settings);
    assets.push_back(std::move(asset.request));
  }
  return assets;
}

std::string_view name_of_outcome(const AssetReport& asset) {
  return kAssetOutcomeNames.at(static_cast<size_t>(asset.outcome));
}

Json describe_asset(const BatchRequest& batch, BakeRequest request, const AssetReport& asset) {
  request.run.executor = batch.run.executor;
  request.run.work = batch.run.work;
  Json json = {{"input", request.input.string()}, {"outcome", name_of_outcome(asset)}};
  json.update(describe_bake(request, asset.bake));
  json.update({{"files", names_of(request.output_files())},
               {"host", asset.host},
               {"sharded", !asset.sharded_job.empty()},
               {"failure", asset.failure}});
  return json;
}

Json describe_batch(const BatchRequest& request, const BatchReport& report) {
  Json json = {{"baked", 0},
               {"reused", 0},
               {"failed", 0},
               {"tasks_run", report.tasks_run},
               {"seconds", report.seconds},
               {"notes", report.notes}};
  for (size_t a = 0; a < report.assets.size(); ++a) {
    const AssetReport& asset = report.assets[a];
    Json& count = json[std::string(name_of_outcome(asset))];
    count = count.get<int>() + 1;
    json["assets"].push_back(describe_asset(request, request.assets[a], asset));
  }
  if (request.run.trace) json["critical_path"] = describe_critical_path(report.critical_path);
  return json;
}

void print_table(const BatchRequest& request, const BatchReport& report,
                 const Verbosity& verbosity) {
  fmt::print(stderr, "{:<8}{:>11}{:>13}{:>9}  asset\n", "", "triangles", "rays", "seconds");
  for (size_t a = 0; a < report.assets.size(); ++a) {
    const AssetReport& asset = report.assets[a];
    const BakeReport& bake = asset.bake;
    fmt::print(stderr, "{:<8}{:>11}{:>13}{:9.1f}  {}\n", name_of_outcome(asset), bake.triangles,
               bake.execution.rays, bake.seconds, printable(request.assets[a].input));
    for (const std::string& note : bake.notes) fmt::print(stderr, "  note: {}\n", printable(note));
    if (verbosity.explain && !bake.execution.reasons.empty())
      fmt::print(stderr, "  {}\n", printable(bake.execution.reasons.back().cause));
  }
}

int run(BatchCommand& command) {
  BatchRequest& request = command.request;
  request.assets = list_assets(command);
  std::optional<ProgressMeter> meter;
  attach_progress(request.run, meter.emplace(), command.verbosity);
  const BatchReport report = bake_batch(request);
  meter.reset();

  const Json json = describe_batch(request, report);
  if (command.verbosity.json) print_json(json);
  if (!command.verbosity.quiet) {
    print_critical_path(report.critical_path);
    for (const std::string& note : report.notes) print_note(request.file, note);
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
