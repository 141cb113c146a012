#pragma once

#include "cluster/execution.h"
#include "cluster/run_options.h"
#include "cluster/workload.h"

namespace vbake {

// Runs what is missing of each workload, round after round, until it has been collected or a task
// has failed too often. One workload's failure does not stop the others.
std::vector<Execution> execute_all(std::span<const Workload> workloads, const Path& work,
                                   const RunOptions& options);

// Runs one workload, and throws if it fails. If the options say so, it is handed over instead.
Execution execute(const Workload& workload, const Path& work, const RunOptions& options);

// Readies a job for others to run, and keeps `gc` off it until its last task has run.
Execution leave_for_farm(const Workload& workload);

// The rays and the times of all that has run in a job's folder.
Execution sum_records(const JobFolder& folder, const Manifest& manifest);

}  // namespace vbake
