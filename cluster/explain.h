#pragma once

#include "cluster/execution.h"
#include "cluster/workload.h"

namespace vbake {

// Why each missing stage must run, found by comparing its key with that of the last job on the same
// file. The work folder then remembers this job instead.
std::vector<Reason> explain_and_remember(const Workload& workload, const Path& work,
                                         const Stages& missing);

}  // namespace vbake
