// One timeline for all processes and hosts.
#pragma once

#include "cluster/execution.h"
#include "cluster/run_options.h"

namespace vbake {

struct PathStep {
  std::string task;
  std::string host;
  double wait = 0;  // seconds between the previous step's end and this task's start
  double compute = 0;
  double io = 0;
};

// The sequence of tasks that determined the total time, first to last.
using CriticalPath = std::vector<PathStep>;

// Writes the timelines in Chrome's trace format, which Perfetto opens.
CriticalPath write_trace(const Path& path, const std::vector<ProcessTimeline>& timelines);

// Writes the timelines of this process and its workers, if `options.trace` is set.
CriticalPath write_trace_if_asked(const RunOptions& options, const Recording& own,
                                  std::vector<ProcessTimeline> workers);

// One step that stands for all of these.
PathStep sum_steps(std::span<const PathStep> steps, std::string name);

}  // namespace vbake
