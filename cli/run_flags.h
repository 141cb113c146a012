// Flags for where and how a job runs, and the reports on how it ran.
#pragma once

#include "cli/command.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cluster/trace_file.h"

namespace vbake::cli {

struct Verbosity {
  bool json = false;
  bool quiet = false;
  bool explain = false;
};

Flag isa_flag(RunOptions& run);
Flag shards_flag(RunOptions& run);
std::vector<Flag> worker_flags(RunOptions& run);  // the flags that `plan` takes too
std::vector<Flag> executor_flags(RunOptions& run);
Flag detach_flag(RunOptions& run);
Flag plan_flag(RunOptions& run);
std::vector<Flag> verbosity_flags(Verbosity& verbosity);

// Sets `run.progress` to show progress, and to stop the job cleanly on Ctrl-C.
void attach_progress(RunOptions& run, ProgressMeter& meter, const Verbosity& verbosity);

Json describe_reasons(const std::vector<RerunReason>& reasons);
Json describe_execution(const Execution& execution, const RunOptions& run);
Json describe_critical_path(const CriticalPath& path);

// These functions print to stderr.
void print_reasons(const std::vector<RerunReason>& reasons);
void print_critical_path(const CriticalPath& path);
void print_handover(const Execution& execution, const RunOptions& run);

}  // namespace vbake::cli
