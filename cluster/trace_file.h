// One timeline for all processes and hosts.
#pragma once

#include "cluster/execution.h"
#include "cluster/run_options.h"

namespace vbake {

struct PathStep {
  std::string task;
  std::string host;
  double wait = 0;  // before it, in seconds
  double compute = 0;
  double io = 0;
};

// The chain of tasks that set the whole time, first to last.
using CriticalPath = std::vector<PathStep>;

// In Chrome's trace format, which Perfetto opens.
CriticalPath write_trace(const Path& path, const std::vector<ProcessTimeline>& timelines);

// The same for this process and its workers, if the options name a trace.
CriticalPath write_trace_if_asked(const RunOptions& options, const Recording& own,
                                  std::vector<ProcessTimeline> workers);

}  // namespace vbake
