#pragma once

#include "cluster/execution.h"
#include "cluster/workload.h"

namespace vbake {

// Why each missing stage must run, from what the last job on the same file was made of. The work
// folder then remembers this job instead.
std::vector<Reason> explain_and_remember(const Workload& workload, const Path& work,
                                         const Stages& all, const Stages& missing);

}  // namespace vbake
