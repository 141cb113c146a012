#include "bake/report/report.h"

#include "cli/flags.h"
#include "cli/print.h"
#include "cli/shared_flags.h"

namespace vbake::cli {
namespace {

struct ReportFlags {
  Path result;
  Path output;
  std::optional<Path> against;
  std::optional<Path> sky;
  Settings lights;
  bool json = false;
  bool quiet = false;
};

int run(ReportFlags& flags) {
  if (flags.result.empty() || extension_of(flags.output) != ".html")
    reject("name a result and an .html to write, as in: vbake report car.h5 -o car.html");
  require_outputs({flags.output}, {flags.result});
  if (flags.sky) load_sky(*flags.sky, flags.lights);
  const std::optional<Baseline> against =
      flags.against ? std::optional(load_whole_baseline(*flags.against)) : std::nullopt;
  save_file(flags.output, make_report(load_whole_baseline(flags.result), against, flags.lights));
  print_written(flags.result, {flags.output}, {}, flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command report_command() {
  const auto state = std::make_shared<ReportFlags>();
  ReportFlags& f = *state;
  return {"report", "Write a page on which to orbit, relight and compare a result",
          "vbake report car.h5 --against yesterday.h5 --sky dusk.hdr -o car.html",
          join_flags({{result_operand(f.result),
                       {"output", ValueKind::kPath, "FILE.html", "Where to write it",
                        [&f](Text t) { f.output = t; }, 'o'},
                       {"against", ValueKind::kPath, "FILE.h5", "Another result, to wipe to",
                        [&f](Text t) { f.against = t; }}},
                      sky_flags(f.lights, f.sky),
                      written_flags(f.json, f.quiet)}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
