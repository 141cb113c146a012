#include "commands/report.h"

#include "bake/report/report.h"

namespace vbake {

void write_report(ReportRequest request) {
  require_outputs({request.output}, {request.result});
  load_sky_picture(request.lights);
  const std::optional<Baseline> against =
      request.against ? std::optional(load_result_baseline(*request.against)) : std::nullopt;
  save_file(request.output,
            make_report(load_result_baseline(request.result), against, request.lights));
}

}  // namespace vbake
