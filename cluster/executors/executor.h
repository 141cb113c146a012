// An executor runs each task once, and says how it ended. Retrying is the coordinator's affair.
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
  std::string failure;                 // empty if it went well
  std::string host;                    // if known
  bool is_hopeless = false;            // as when an operator has cancelled it
  std::optional<TaskRecord> record{};  // unless it must be read from the job's folder
};

class TaskObserver {
 public:
  virtual ~TaskObserver() = default;
  virtual void ended(size_t job, const Stage& stage, const Task& task, const TaskExit& outcome) = 0;

  // Called often, with the share of a running task that is done. It may throw, to stop the round.
  virtual void running(const Stage& stage, double share) = 0;
};

// In this process, one after another, each on all threads.
void run_inline(const std::vector<PendingJob>& jobs, TaskObserver& observer);

// Each in a process of its own, so that a crash costs one task.
void run_local(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer);

// As job arrays. Whatever ends the wait early cancels them.
void run_slurm(const std::vector<PendingJob>& jobs, const RunOptions& options,
               TaskObserver& observer);

// Returns the ids of the arrays, which retry on their own.
std::vector<std::string> submit_to_slurm(const PendingJob& job, const RunOptions& options);

}  // namespace vbake
