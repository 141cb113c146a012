// The choice of new vertices as a workload of one task, which runs before its bake is planned.
#pragma once

#include "bake/passes/refine_pass.h"
#include "cluster/execution.h"
#include "cluster/run_options.h"
#include "cluster/workload.h"

namespace vbake {

inline constexpr const char* kRefineKind = "refine";
inline constexpr double kRefinesShareOfProgress = 0.6;

struct Refined {
  Refinement refinement;
  Path file;  // that holds it, relative to the work folder
  Execution execution;
};

// Runs the task on the options' executor, and waits for it.
Refined run_refine_job(const Path& subject, const RefineInput& input, const Settings& settings,
                       const RunOptions& options);

// Rebuilds the workload in a worker.
Workload open_refine_workload(const JobSpec& stored, const Path& work);

}  // namespace vbake
