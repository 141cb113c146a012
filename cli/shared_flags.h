// Flags that more than one subcommand takes.
#pragma once

#include "bake/settings/settings.h"
#include "cli/command.h"

namespace vbake::cli {

std::vector<Flag> asset_flags(Path& input, Settings& settings);
std::vector<Flag> json_and_quiet_flags(bool& json, bool& quiet);
Flag result_operand(Path& result);

}  // namespace vbake::cli
