// Follows one job's tasks through Slurm: which are still to be submitted, and which have ended.
#pragma once

#include "cluster/executors/slurm.h"
#include "cluster/stopwatch.h"
#include "io/shared_disk.h"

namespace vbake {

// Slurm gives some reasons only for a moment, so one counts when it has stood for this long.
inline constexpr double kSettledSeconds = 3;

class SlurmJob {
 public:
  // `index` is the job's, as the observer knows it.
  SlurmJob(const PendingJob& job, size_t index, SlurmSubmission& submission, TaskObserver& observer)
      : job_(job), index_(index), submission_(submission), observer_(observer) {}

  bool is_over() const { return stage_ == job_.stages.size(); }
  const Stage& stage() const { return job_.stages[stage_]; }

  bool is_submitted() const { return next_stage_ == job_.stages.size(); }

  // The tasks that the next array could hold.
  size_t count_submittable() const;

  // Submits that many of them. Throws SlurmFailure.
  void submit(size_t count);

  // Tells the observer of the tasks that have ended, and of those that can never start.
  void update(const SlurmQueue& queue);

  // What keeps the current stage from starting, apart from waiting its turn.
  std::vector<std::string> list_settled_reasons() const;

  // Whether it is too early to say if the current stage can start.
  bool is_in_doubt() const { return is_in_doubt_; }

 private:
  struct Array {
    std::string id;
    size_t stage = 0;
    Range tasks;
  };

  std::span<const Task> tasks_of(const Array& array) const;
  bool have_ended(std::span<const Task> tasks) const;
  bool has_settled(const std::string& reason);
  void remember_final_states(const SlurmQueue& queue);
  void follow(const Task& task, const SlurmState* known);
  void end_task(const Task& task, const TaskExit& outcome);
  void end_unsubmitted(const TaskExit& outcome);
  std::optional<TaskExit> judge_by_file(const Task& task);
  void end_stage();

  const PendingJob& job_;
  size_t index_;
  SlurmSubmission& submission_;
  TaskObserver& observer_;

  std::vector<Array> arrays_;
  size_t next_stage_ = 0;  // with `next_task_`, the first task that is not yet submitted
  uint32_t next_task_ = 0;
  size_t stage_to_await_ = 0;  // nothing is submitted before `stage_` has come this far

  size_t stage_ = 0;
  std::set<std::string> ended_;
  bool has_failed_ = false;
  bool is_in_doubt_ = true;
  std::map<std::string, Stopwatch> reasons_;        // how long each has stood
  std::map<std::string, SlurmState> final_states_;  // by task
  std::map<std::string, GracePeriod> forgotten_;    // by task
};

}  // namespace vbake
