#include "commands/library/commands.h"

#include "bake/version.h"
#include "commands/flags/asset_flags.h"
#include "commands/flags/result_flags.h"
#include "commands/json_reports.h"
#include "commands/library/given_flags.h"
#include "commands/library/named_meshes.h"
#include "commands/library/thread_count_guard.h"
#include "io/json_text.h"

namespace vbake::library {

struct ResultAccess {
  static Result wrap(std::shared_ptr<const vbake::Result> content) {
    return Result(std::move(content));
  }
  static const vbake::Result& content(const Result& result) { return *result.content_; }
};

namespace {

Baked bake_as_asked(BakeRequest bake, const Request& request) {
  const ThreadCountGuard guard;
  const std::vector<vbake::Flag> flags = whole_bake_flags(bake);
  bake.run.worker = request.worker;
  apply_request(request, flags, true);
  bake.run.is_worker_vbake = bake.run.worker == request.worker;
  bake.returns_result = true;
  bake.run.progress = [&request](Text pass, double done) {
    if (request.progress && !request.progress(pass, done)) throw Cancelled();
  };
  const BakeReport report = vbake::bake_file(bake);
  return {ResultAccess::wrap(report.result), report.notes, to_text(describe_bake(bake, report))};
}

template <class CommandRequest>
std::vector<FlagInfo> describe_command(std::vector<vbake::Flag> (*flags_of)(CommandRequest&),
                                       bool takes_config) {
  CommandRequest request;
  return describe_flags(flags_of(request), takes_config);
}

}  // namespace

Baked bake_file(const Path& asset, const Request& request) {
  BakeRequest bake;
  bake.input = asset;
  return bake_as_asked(std::move(bake), request);
}

Baked bake_meshes(std::span<const NamedMesh> meshes, const Request& request) {
  BakeRequest bake;
  bake.input = "(meshes)";
  bake.meshes = std::make_shared<ImportedScene>(import_named_meshes(meshes));
  return bake_as_asked(std::move(bake), request);
}

Verdict check_file(const Path& asset, const Request& request) {
  CheckRequest check;
  check.input = asset;
  apply_request(request, check_flags(check), true);
  const JsonReport report = describe_check(vbake::check_file(check), true);
  return {report.at("passed"), to_text(report)};
}

std::vector<std::string> export_result(const Result& result, const Flags& flags) {
  ExportRequest request;
  apply_request({flags}, export_flags(request), true);
  return vbake::export_result(ResultAccess::content(result), request);
}

Baked relight(const Result& result, const Flags& flags) {
  RelightRequest request;
  apply_request({flags}, relight_flags(request), false);
  const auto relit = std::make_shared<vbake::Result>(ResultAccess::content(result));
  const std::vector<std::string> notes = relight_result(*relit, request);
  relit->path = kResultInMemory;
  return {ResultAccess::wrap(relit), notes, to_text(describe_written(request.outputs, notes))};
}

Verdict diff(const Path& before, const Path& after, const Flags& flags, const std::string& name) {
  DiffRequest request;
  request.name = name;
  request.before = before;
  request.after = after;
  apply_request({flags}, diff_flags(request), false);
  const DiffReport report = diff_files(request);
  for (const FileDiff& file : report.files) {
    if (file.is_bad_input) throw BadInput(file.problem);
  }
  return {!report.changed(), to_text(describe_diff(report))};
}

void accept(const Path& baseline, const Path& after) { accept_bakes(baseline, after); }

std::vector<FlagInfo> list_flags(std::string_view command) {
  if (command == "bake") return describe_command(whole_bake_flags, true);
  if (command == "check") return describe_command(check_flags, true);
  if (command == "export") return describe_command(export_flags, true);
  if (command == "relight") return describe_command(relight_flags, false);
  if (command == "diff") return describe_command(diff_flags, false);
  Settings settings;
  const Table table = settings_table(settings);
  const Setting* tables = find_setting(table, command);
  if (tables == nullptr || !tables->value.add_table)
    reject("the library has no command '{}'", command);
  return describe_flags(table_flags(tables->value.add_table("")), false);
}

std::string version() { return std::string(vbake::version()); }

}  // namespace vbake::library
