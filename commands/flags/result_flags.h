// The flags of the commands that read a result.
#pragma once

#include "commands/diff.h"
#include "commands/export.h"
#include "commands/flags/flag.h"

namespace vbake {

Flag result_operand(Path& result);

std::vector<Flag> export_flags(ExportRequest& request);
std::vector<Flag> relight_flags(RelightRequest& request);
std::vector<Flag> diff_flags(DiffRequest& request);

}  // namespace vbake
