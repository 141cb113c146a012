// `vbake task` as one call.
#pragma once

#include "cluster/worker.h"

namespace vbake {

// Runs one task of a planned job, unless its output file is already intact. A failure throws,
// naming the task and its log.
TaskRecord run_task(const Path& job_folder, const std::string& name, uint32_t threads,
                    const TaskProgress& progress);

}  // namespace vbake
