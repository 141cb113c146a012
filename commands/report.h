// `vbake report` as one call.
#pragma once

#include "bake/settings/settings.h"

namespace vbake {

struct ReportRequest {
  Path result;
  Path output;
  std::optional<Path> against;
  Settings lights;  // only the sky settings are used
};

// Throws BadInput.
void write_report(ReportRequest request);

}  // namespace vbake
