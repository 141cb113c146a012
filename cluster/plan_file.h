// Lists a job's missing tasks for another farm manager. Both functions throw BadInput for a path
// that the format cannot hold.
#pragma once

#include "cluster/executors/executor.h"

namespace vbake {

std::string plan_as_json(const PendingJob& job, const RunOptions& options);
std::string plan_as_ninja(const PendingJob& job, const RunOptions& options);

}  // namespace vbake
