// `bake`, and `plan`, which is a bake whose tasks are left to others.
#include <memory>

#include "cli/command.h"
#include "cli/run_output.h"
#include "commands/bake.h"
#include "commands/flags/asset_flags.h"
#include "commands/flags/run_flags.h"
#include "commands/json_reports.h"
#include "io/bad_input.h"
#include "io/notes.h"

namespace vbake::cli {
namespace {

struct BakeCommand {
  BakeRequest request;
  Verbosity verbosity;
};

BakeReport bake_with_progress(BakeRequest request, const Verbosity& verbosity) {
  ProgressMeter meter;
  attach_progress(request.run, meter, verbosity);
  if (!verbosity.quiet)
    request.note = [&](Text note) {
      meter.clear();
      print_note(request.input, note);
    };
  return bake_file(request);
}

void print_update(const BakeRequest& request, const UpdateReport& update) {
  std::vector<std::string> lines;
  update.changes.for_each([&](const char* kind, const std::vector<std::string>& names) {
    add_note(lines, kind, names);
  });
  if (update.why_whole.empty() && lines.empty()) lines.emplace_back("no change");
  for (const std::string& line : lines) fmt::print(stderr, "{}\n", printable(line));
  if (update.why_whole.empty())
    fmt::print(stderr, "updated {}: {:.1f}% of the vertices were baked again\n",
               request.update.value().string(), 100 * update.share);
}

void print_summary(const BakeRequest& request, const BakeReport& report) {
  const Execution& execution = report.execution;
  if (request.run.hands_over()) return print_handover(execution, request.run);
  print_critical_path(report.critical_path);
  if (report.update) print_update(request, *report.update);
  if (request.settings.refine.amount > 0)
    fmt::print(stderr, "added {} vertices, of {} allowed\n", report.new_vertices,
               request.settings.refine.for_asset_of(report.vertices - report.new_vertices));
  fmt::print(stderr,
             "baked {} vertices and {} triangles in {:.1f} s on {}: {} rays, {} tasks run, {} "
             "reused{}\n",
             report.vertices, report.triangles, report.seconds, report.device, execution.rays,
             execution.tasks_run, execution.tasks_reused,
             execution.retries > 0 ? fmt::format(", {} run again", execution.retries) : "");
  for (const Path& output : request.outputs) fmt::print(stderr, "wrote {}\n", output.string());
  if (const auto& shadow = report.ground_shadow) {
    fmt::print(stderr, "wrote {}, which spans x = {:.6g} to {:.6g} and z = {:.6g} to {:.6g}\n",
               request.ground_shadow->string(), shadow->low.x, shadow->high.x, shadow->low.z,
               shadow->high.z);
  }
}

int run(const BakeCommand& command) {
  const BakeRequest& request = command.request;
  if (request.input.empty()) reject("name the asset to bake, as in: vbake bake car.glb -o car.h5");
  const BakeReport report = bake_with_progress(request, command.verbosity);
  if (!report.execution.plan.empty()) {
    fmt::print("{}", report.execution.plan);
  } else if (command.verbosity.json) {
    print_json(describe_bake(request, report));
  }
  if (command.verbosity.explain) print_reasons(report.execution.reasons);
  if (!command.verbosity.quiet) print_summary(request, report);
  return 0;
}

}  // namespace

Command bake_command() {
  const auto state = std::make_shared<BakeCommand>();
  RunOptions& options = state->request.run;
  return {"bake",
          "Bake an asset",
          "vbake bake car.glb -o car.h5 -o baked.glb -o car.png --ground",
          join_flags({whole_bake_flags(state->request),
                      {detach_flag(options)},
                      verbosity_flags(state->verbosity)}),
          [state] { return run(*state); },
          true};
}

Command plan_command() {
  const auto state = std::make_shared<BakeCommand>();
  RunOptions& options = state->request.run;
  options.executor = Executor::kPlan;
  return {"plan",
          "Write a bake's tasks for any farm manager; without --plan, as JSON on stdout",
          "vbake plan car.glb -o car.h5 --work /farm/vbake --plan build.ninja && ninja",
          join_flags({bake_flags(state->request),
                      worker_flags(options),
                      {plan_flag(options)},
                      verbosity_flags(state->verbosity)}),
          [state] { return run(*state); },
          true};
}

}  // namespace vbake::cli
