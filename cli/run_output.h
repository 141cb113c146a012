// What is printed about a job, while it runs and afterwards.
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
  double progress_interval = 5;
};

std::vector<Flag> verbosity_flags(Verbosity& verbosity);

// Sets `run.progress` to show progress, and to stop the job cleanly on Ctrl-C.
void attach_progress(RunOptions& run, ProgressMeter& meter, const Verbosity& verbosity);

// These functions print to stderr.
void print_reasons(const std::vector<RerunReason>& reasons);
void print_critical_path(const CriticalPath& path);
void print_handover(const Execution& execution, const RunOptions& run);

}  // namespace vbake::cli
