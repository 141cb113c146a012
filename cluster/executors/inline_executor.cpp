#include "cluster/executors/executor.h"

namespace vbake {

void run_inline(const std::vector<Chain>& chains, Watcher& watcher) {
  for (size_t c = 0; c < chains.size(); ++c) {
    bool failed = false;
    for (const Stage& stage : chains[c].stages) {
      for (const Task& task : stage.tasks) {
        const auto report = [&](double share) { watcher.running(stage, share); };
        report(0);
        TaskRecord record = run_recorded(*chains[c].workload, chains[c].folder, task, report);
        failed = failed || !record.failure.empty();
        record.spans.clear();  // this process's timeline has them
        watcher.ended(c, stage, task, {record.failure, record.host, false, record});
      }
      if (failed) break;
    }
  }
}

}  // namespace vbake
