// `vbake task` as one call.
#pragma once

#include "cluster/worker.h"

namespace vbake {

// Runs one task of a planned job, unless its output file is already intact. A failure throws,
// naming the task and its log. With `stays`, goes on to the tasks that the local executor hands
// out, and keeps what they share in memory. Returns the last task's record.
TaskRecord run_task(const Path& job_folder, const NextTask& first, bool stays,
                    const TaskProgress& progress);

}  // namespace vbake
