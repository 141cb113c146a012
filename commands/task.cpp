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

TaskRecord run_task(const Path& job_folder, const std::string& name, uint32_t threads,
                    const TaskProgress& progress) {
  RunOptions options;
  options.threads = threads;
  validate(options);
  if (threads > 0) set_thread_count(static_cast<int>(threads));
  return run_named_task(open_workload(JobFolder(canonical_name(job_folder)), progress), name,
                        progress);
}

}  // namespace vbake
