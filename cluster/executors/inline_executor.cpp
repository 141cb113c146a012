#include "cluster/executors/executor.h"

namespace vbake {

void run_inline(const std::vector<PendingJob>& jobs, TaskObserver& observer) {
  for (size_t c = 0; c < jobs.size(); ++c) {
    bool failed = false;
    for (const Stage& stage : jobs[c].stages) {
      for (const Task& task : stage.tasks) {
        const auto report = [&](double share) { observer.running(stage, share); };
        report(0);
        TaskRecord record = run_recorded(jobs[c].folder, stage, task, report);
        failed = failed || !record.failure.empty();
        record.spans.clear();  // this process's timeline has them
        observer.ended(c, stage, task, {record.failure, record.host, false, record});
      }
      if (failed) break;
    }
  }
}

}  // namespace vbake
