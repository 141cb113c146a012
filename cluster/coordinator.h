#pragma once

#include "cluster/execution.h"
#include "cluster/run_options.h"
#include "cluster/workload.h"

namespace vbake {

// Runs each workload's missing tasks, round after round, until its result has been collected or a
// task has failed too often. One workload's failure does not stop the others.
std::vector<Execution> execute_all(std::span<const Workload> workloads, const Path& work,
                                   const RunOptions& options);

// Runs one workload, and throws if it fails. If `options.hands_over()`, only submits or plans it.
Execution execute(const Workload& workload, const Path& work, const RunOptions& options);

// Prepares a job for other processes to run, and protects it from `gc` until its last task has run.
Execution leave_for_farm(const Workload& workload);

// Sums the rays and times in the records of a job's ended tasks.
Execution sum_records(const JobFolder& folder, const Manifest& manifest);

}  // namespace vbake
