// Flags and config tables that more than one subcommand takes.
#pragma once

#include "bake/export.h"
#include "cli/command.h"

namespace vbake::cli {

std::vector<Flag> asset_flags(Path& input, LoadOptions& load);
std::vector<Flag> export_flags(ExportOptions& options);
Flag rule_tables(std::vector<Rule>& rules);

}  // namespace vbake::cli
