#pragma once

#include "cluster/execution.h"
#include "cluster/workload.h"

namespace vbake {

// Says why each missing stage must run, by comparing its cache key with that of the last job on the
// same input file. Then stores this job's keys in the work folder for the next comparison.
std::vector<RerunReason> explain_and_remember(const Workload& workload, const Path& work,
                                              const Stages& missing);

}  // namespace vbake
