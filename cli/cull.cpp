#include "commands/cull.h"
#include "cli/run_output.h"
#include "commands/flags/asset_flags.h"
#include "commands/json_reports.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct CullCommand {
  CullRequest request;
  Verbosity verbosity;
};

Json describe_cull(const CullRequest& request, const CullReport& report) {
  const std::vector<Path> files = request.output_files();
  Json json = {{"parts", report.parts},         {"triangles", report.triangles},
               {"occluders", report.occluders}, {"views", report.views},
               {"rays", report.execution.rays}, {"seconds", report.seconds},
               {"notes", report.notes},         {"files", names_of(files)}};
  if (!request.run.hands_over()) {
    json.update({{"visible", report.visible},
                 {"outside_frustum", report.outside},
                 {"occluded", report.occluded}});
    if (request.strip) json["stripped"] = report.stripped;
  }
  json.update(describe_execution(report.execution, request.run));
  if (request.run.trace) json["critical_path"] = describe_critical_path(report.critical_path);
  return json;
}

void print_cull_summary(const CullRequest& request, const CullReport& report) {
  for (const std::string& note : report.notes) print_note(request.input, note);
  if (request.run.hands_over()) return print_handover(report.execution, request.run);
  print_critical_path(report.critical_path);
  const auto percent = [](size_t count, size_t all) {
    return 100 * static_cast<double>(count) / static_cast<double>(all);
  };
  const size_t tests = report.parts * report.views;
  fmt::print(stderr,
             "culled {} parts in {} views with {} occluders in {:.1f} s: {:.1f}% outside the "
             "frustum, {:.1f}% occluded, {:.1f}% visible\n",
             report.parts, report.views, report.occluders, report.seconds,
             percent(report.outside, tests), percent(report.occluded, tests),
             percent(report.visible, tests));
  if (request.strip)
    fmt::print(stderr, "stripped {} of {} triangles ({:.1f}%)\n", report.stripped, report.triangles,
               percent(report.stripped, report.triangles));
  for (const Path& file : request.output_files()) fmt::print(stderr, "wrote {}\n", file.string());
}

int run(CullCommand& command) {
  CullRequest& request = command.request;
  if (request.input.empty())
    reject("name the asset to cull, as in: vbake cull city.glb -o city.json");
  if (!request.run.plan_files.empty()) request.run.executor = Executor::kPlan;
  std::optional<ProgressMeter> meter;
  attach_progress(request.run, meter.emplace(), command.verbosity);
  const CullReport report = cull_file(request);
  meter.reset();
  if (command.verbosity.json) print_json(describe_cull(request, report));
  if (command.verbosity.explain) print_reasons(report.execution.reasons);
  if (!command.verbosity.quiet) print_cull_summary(request, report);
  return 0;
}

}  // namespace

Command cull_command() {
  const auto state = std::make_shared<CullCommand>();
  return {"cull",
          "Work out which parts each view sees",
          "vbake cull city.glb -o visible.json -o depth.png --display 1920x1080",
          join_flags({cull_flags(state->request), verbosity_flags(state->verbosity)}),
          [state] { return run(*state); },
          true};
}

}  // namespace vbake::cli
