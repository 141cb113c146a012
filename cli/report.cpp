#include "commands/report.h"
#include "cli/command.h"
#include "cli/print.h"
#include "commands/flags/result_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct ReportFlags {
  ReportRequest request;
  bool json = false;
  bool quiet = false;
};

int run(const ReportFlags& flags) {
  const ReportRequest& request = flags.request;
  if (request.result.empty() || extension_of(request.output) != ".html")
    reject("name a result and an .html to write, as in: vbake report car.h5 -o car.html");
  write_report(request);
  print_written(request.result, {request.output}, {}, flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command report_command() {
  const auto state = std::make_shared<ReportFlags>();
  ReportFlags& f = *state;
  return {"report", "Write a page on which to orbit, relight and compare a result",
          "vbake report car.h5 --against yesterday.h5 --sky dusk.hdr -o car.html",
          join_flags({{result_operand(f.request.result),
                       {"output", Syntax::kPath, "FILE.html", "Where to write it",
                        [&f](Text t) { f.request.output = t; }, 'o'},
                       {"against", Syntax::kPath, "FILE.h5", "Another result, to wipe to",
                        [&f](Text t) { f.request.against = t; }}},
                      setting_flags(sky_settings, f.request.lights),
                      json_and_quiet_flags(f.json, f.quiet)}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
