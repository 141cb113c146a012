// What the commands print with --json, and the library returns.
#pragma once

#include <nlohmann/json.hpp>

#include "commands/bake.h"
#include "commands/check.h"
#include "commands/diff.h"

namespace vbake {

using JsonReport = nlohmann::ordered_json;

JsonReport describe_reasons(const std::vector<RerunReason>& reasons);
JsonReport describe_execution(const Execution& execution, const RunOptions& run);
JsonReport describe_critical_path(const CriticalPath& path);

JsonReport describe_written(const std::vector<Path>& files, const std::vector<std::string>& notes);
JsonReport describe_bake(const BakeRequest& request, const BakeReport& report);
JsonReport describe_check(const CheckReport& report, bool lists_parts);
JsonReport describe_diff(const DiffReport& report);

}  // namespace vbake
