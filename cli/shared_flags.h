// Flags and config tables that more than one subcommand takes.
#pragma once

#include "bake/result/export.h"
#include "cli/command.h"

namespace vbake::cli {

std::vector<Flag> asset_flags(Path& input, LoadOptions& load);
std::vector<Flag> export_flags(ExportOptions& options);
std::vector<Flag> view_flags(CullSettings& cull, std::optional<Path>& views);
std::vector<Flag> sky_flags(Settings& settings, std::optional<Path>& picture);
std::vector<Flag> written_flags(bool& json, bool& quiet);
Flag result_operand(Path& result);
Flag rule_tables(std::vector<Rule>& rules);

}  // namespace vbake::cli
