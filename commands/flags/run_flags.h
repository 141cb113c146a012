// Flags for where and how a job runs.
#pragma once

#include "cluster/run_options.h"
#include "commands/flags/flag.h"

namespace vbake {

Flag isa_flag(RunOptions& run);
Flag shards_flag(RunOptions& run);
std::vector<Flag> worker_flags(RunOptions& run);  // the flags that `plan` takes too
std::vector<Flag> executor_flags(RunOptions& run);
Flag detach_flag(RunOptions& run);
Flag plan_flag(RunOptions& run);

}  // namespace vbake
