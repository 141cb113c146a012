#pragma once

#include "cluster/execution.h"
#include "cluster/job_folder.h"
#include "cluster/run_options.h"

namespace vbake {

// Runs what is missing of each workload, round after round, until it has been collected or a task
// has failed too often. One workload's failure does not stop the others.
std::vector<Execution> execute(const std::vector<Workload*>& workloads, const WorkFolders& folders,
                               const RunOptions& options);

// The same for one, whose failure throws. If the options say so, it is handed over instead.
Execution execute(Workload& workload, const WorkFolders& folders, const RunOptions& options);

// Readies a job for others to run, and keeps `gc` off it until its last task has.
Execution leave_for_farm(Workload& workload, const Path& work, Stages& missing);

// The rays and the times of all that has run in a job's folder.
Execution sum_records(const JobFolder& folder, const Manifest& manifest);

}  // namespace vbake
