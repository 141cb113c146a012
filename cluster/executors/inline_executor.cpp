#include "cluster/executors/executor.h"

namespace vbake {

void run_inline(const std::vector<PendingJob>& jobs, TaskObserver& observer) {
  for (size_t j = 0; j < jobs.size(); ++j) {
    bool failed = false;
    for (const Stage& stage : jobs[j].stages) {
      for (const Task& task : stage.tasks) {
        const auto report = [&](double share) { observer.running(stage, share); };
        report(0);
        TaskRecord record = run_recorded(jobs[j].folder, stage, task, report);
        failed = failed || !record.failure.empty();
        record.spans.clear();  // this process's own timeline already has the spans
        observer.ended(j, stage, task, {record.failure, record.host, false, record});
      }
      if (failed) break;
    }
  }
}

}  // namespace vbake
