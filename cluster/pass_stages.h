// Turns the passes of a bake or a cull into stages of tasks.
#pragma once

#include "bake/cull/cull_job.h"
#include "cluster/run_options.h"
#include "cluster/task_graph.h"

namespace vbake {

// A rough estimate of a bake's time on one core, for choosing the shard count.
double estimate_core_seconds(const KernelScene& scene, const Settings& settings);

// Both functions settle what the options leave open: the instruction set and the shard count. A
// bake's devices are left to the caller.
BakeJob plan_bake_job(const KernelScene& scene, const Settings& settings, const JobPaths& paths,
                      const RunOptions& options);
CullJob plan_cull_job(const CullScene& scene, const Settings& settings, const JobPaths& paths,
                      const RunOptions& options, RayVisibility wanted);

// `scene` must outlive the stages. A worker passes null, and the tasks then read the scene from the
// work folder. `opened` is as for BakePasses.
Stages make_bake_stages(const BakeJob& job, const KernelScene* scene, kernel::Devices opened);
Stages make_cull_stages(const CullJob& job, const CullScene* scene);

}  // namespace vbake
