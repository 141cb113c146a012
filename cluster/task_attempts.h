// What the coordinator has learnt of a job's tasks, from their exits and their records.
#pragma once

#include "cluster/execution.h"
#include "cluster/executors/executor.h"
#include "io/shared_disk.h"

namespace vbake {

// Sums records into an execution.
class RecordTally {
 public:
  void add(const std::string& pass, const TaskRecord& record, Execution& execution);

 private:
  std::map<std::string, std::pair<int64_t, int64_t>> passes_;
};

class TaskAttempts {
 public:
  // The arguments must outlive this object, which adds what it learns to `execution`.
  TaskAttempts(const JobFolder& folder, const RunOptions& options, Execution& execution)
      : folder_(folder), options_(options), execution_(execution) {}

  // Does not wait. An exit whose files a shared disk still hides is kept for wait_for_files.
  void add_exit(const Task& task, const TaskExit& outcome);

  void wait_for_files();

  // Whether the task has failed too often or for good. If so, lists it among the failures.
  bool give_up_on(const Task& task);

 private:
  struct Attempts {
    uint32_t count = 0;
    TaskRecord last;
  };

  struct Exit {
    Task task;
    TaskExit outcome;
    GracePeriod grace;
  };

  bool are_files_seen(const Exit& exit) const;
  void count_attempt(const Task& task, const TaskExit& outcome);
  TaskRecord record_failure(const Task& task, const TaskExit& outcome,
                            std::optional<TaskRecord> own);
  std::string last_printed_line(const Task& task) const;

  const JobFolder& folder_;
  const RunOptions& options_;
  Execution& execution_;
  RecordTally tally_;
  std::map<std::string, Attempts> attempts_;
  std::vector<Exit> hidden_;
};

}  // namespace vbake
