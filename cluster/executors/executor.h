// An executor runs each task once, and reports how it ended. The coordinator does the retrying.
#pragma once

#include "cluster/run_options.h"
#include "cluster/worker.h"

namespace vbake {

// A job's missing stages. After a stage with a failure, the later ones are not run. The jobs of
// one round are independent of each other.
struct PendingJob {
  JobFolder folder;
  Stages stages;
};

// How an executor saw a task end.
struct TaskExit {
  std::string failure;                 // empty on success
  std::string host;                    // if known
  bool is_hopeless = false;            // not to be retried, as after an operator's cancel
  std::optional<TaskRecord> record{};  // if unset, it is read from the job's folder
};

class TaskObserver {
 public:
  virtual ~TaskObserver() = default;
  virtual void ended(size_t job, const Stage& stage, const Task& task, const TaskExit& outcome) = 0;

  // Called often, with the fraction of a running task that is done. May throw to stop the round.
  virtual void running(const Stage& stage, double share) = 0;
};

// Runs the tasks in this process, one after another, each on all threads.
void run_inline(const std::vector<PendingJob>& jobs, TaskObserver& observer);

// Runs the tasks in child processes, one at a time in each, so that a crash costs one task.
void run_local(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer);

// Runs the tasks as Slurm job arrays and waits. An exception during the wait cancels the arrays.
void run_slurm(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer);

// Waits only until the job is submitted and Slurm has said that it can start, and returns its
// arrays' ids. The tasks retry on their own.
std::vector<std::string> submit_to_slurm(const PendingJob& job, const RunOptions& options);

}  // namespace vbake
