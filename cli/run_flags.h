// Where and how a job runs, and what is said of it.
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
std::vector<Flag> worker_flags(RunOptions& run);  // for planning too
std::vector<Flag> executor_flags(RunOptions& run);
Flag detach_flag(RunOptions& run);
Flag plan_flag(RunOptions& run);
std::vector<Flag> verbosity_flags(Verbosity& verbosity);

// Shows progress, and lets Ctrl-C stop the job in good order.
void watch(RunOptions& run, ProgressMeter& meter, const Verbosity& verbosity);

Json describe_reasons(const std::vector<Reason>& reasons);
Json describe_execution(const Execution& execution, const RunOptions& run);
Json describe_critical_path(const CriticalPath& path);

// These go to stderr.
void print_reasons(const std::vector<Reason>& reasons);
void print_critical_path(const CriticalPath& path);
void print_handover(const Execution& execution, const RunOptions& run);

}  // namespace vbake::cli
