#include "commands/task.h"

#include "bake/parallel.h"
#include "commands/batch.h"
#include "commands/cull.h"
#include "commands/refine_workload.h"

namespace vbake {
namespace {

Workload open_workload(const JobFolder& folder, const TaskProgress& progress) {
  const JobSpec spec = folder.read_spec([&] { progress(0); });
  if (spec.kind == kCullKind) return open_cull_workload(spec, folder.work());
  if (spec.kind == kRefineKind) return open_refine_workload(spec, folder.work());
  if (spec.kind == kBatchKind) return open_batch_workload(spec, folder.work());
  return open_bake_workload(spec, folder.work());
}

}  // namespace

TaskRecord run_task(const Path& job_folder, const NextTask& first, bool stays,
                    const TaskProgress& progress) {
  RunOptions options;
  options.threads = first.threads;
  validate(options);
  const Workload workload = open_workload(JobFolder(canonical_name(job_folder)), progress);
  TaskRecord record;
  for (std::optional task = first; task;
       task = stays ? wait_for_next_task(workload.folder) : std::nullopt) {
    if (task->threads > 0) set_thread_count(static_cast<int>(task->threads));
    record = run_named_task(workload, task->name, progress);
  }
  return record;
}

}  // namespace vbake
