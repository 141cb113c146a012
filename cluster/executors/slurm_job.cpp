#include "cluster/executors/slurm_job.h"

namespace vbake {

// After a failure the stage's other tasks still run, since in a batch they are other assets.
size_t SlurmJob::count_submittable() const {
  if (is_submitted() || stage_ < stage_to_await_ || (has_failed_ && next_stage_ != stage_))
    return 0;
  return job_.stages[next_stage_].tasks.size() - next_task_;
}

void SlurmJob::submit(size_t count) {
  std::vector<std::string> after;
  for (const Array& array : arrays_) {
    if (array.stage + 1 == next_stage_ && !have_ended(tasks_of(array))) after.push_back(array.id);
  }
  const Stage& stage = job_.stages[next_stage_];
  const Range tasks{next_task_, static_cast<uint32_t>(count)};
  try {
    arrays_.push_back({submission_.submit(job_.folder, stage, tasks, after), next_stage_, tasks});
  } catch (const SlurmFailure& failure) {
    if (after.empty() || judge_refusal(failure.what()) != SbatchRefusal::kDependency) throw;
    // Slurm has purged an array of the stage before, so vbake must see that stage end itself.
    stage_to_await_ = next_stage_;
    return;
  }
  next_task_ = tasks.end();
  if (next_task_ < stage.tasks.size()) return;
  ++next_stage_;
  next_task_ = 0;
}

std::span<const Task> SlurmJob::tasks_of(const Array& array) const {
  return std::span(job_.stages[array.stage].tasks).subspan(array.tasks.first, array.tasks.count);
}

bool SlurmJob::have_ended(std::span<const Task> tasks) const {
  return std::ranges::all_of(tasks, [&](const Task& task) { return ended_.contains(task.name); });
}

// The first call for a reason starts its clock.
bool SlurmJob::has_settled(const std::string& reason) {
  return reasons_[reason].seconds() >= kSettledSeconds;
}

// A later stage that somebody cancels may be purged before its turn comes.
void SlurmJob::remember_final_states(const SlurmQueue& queue) {
  for (const Array& array : arrays_) {
    for (uint32_t i = 0; i < array.tasks.count; ++i) {
      const SlurmState* known = queue.find(array.id, i);
      if (known != nullptr && known->is_over()) final_states_[tasks_of(array)[i].name] = *known;
    }
  }
}

void SlurmJob::update(const SlurmQueue& queue) {
  remember_final_states(queue);
  std::set<std::string> standing;
  is_in_doubt_ = false;
  for (const Array& array : arrays_) {
    if (array.stage != stage_) continue;
    for (uint32_t i = 0; i < array.tasks.count; ++i) {
      const Task& task = tasks_of(array)[i];
      if (ended_.contains(task.name)) continue;
      const SlurmState* known = queue.find(array.id, i);
      if (known == nullptr && final_states_.contains(task.name)) known = &final_states_[task.name];
      const SlurmHindrance hindrance =
          known != nullptr ? known->hindrance() : SlurmHindrance::kNone;
      is_in_doubt_ = is_in_doubt_ || hindrance == SlurmHindrance::kUnknown;
      if (hindrance == SlurmHindrance::kPassing || hindrance == SlurmHindrance::kLasting) {
        standing.insert(known->reason);
        is_in_doubt_ = !has_settled(known->reason) || is_in_doubt_;
      }
      follow(task, known);
    }
    if (have_ended(stage().tasks)) end_stage();
  }
  std::erase_if(reasons_, [&](const auto& reason) { return !standing.contains(reason.first); });
}

void SlurmJob::follow(const Task& task, const SlurmState* known) {
  if (known == nullptr) {
    if (const std::optional<TaskExit> outcome = judge_by_file(task)) end_task(task, *outcome);
  } else if (known->hindrance() == SlurmHindrance::kLasting && has_settled(known->reason)) {
    const TaskExit never{"Slurm can never start it: " + known->reason, "", true};
    end_task(task, never);
    end_unsubmitted(never);
  } else if (known->is_over()) {
    // Slurm itself cancels what waited for a task that it saw fail, even one that wrote its file.
    end_task(task, {known->state == "COMPLETED" ? "" : "Slurm says " + known->state, known->node,
                    known->state == "CANCELLED" && known->reason != "DependencyNeverSatisfied"});
  }
}

void SlurmJob::end_task(const Task& task, const TaskExit& outcome) {
  ended_.insert(task.name);
  has_failed_ = has_failed_ || !outcome.failure.empty();
  observer_.ended(index_, stage(), task, outcome);
}

// They would ask for the same, and wait for places in the queue that never come free.
void SlurmJob::end_unsubmitted(const TaskExit& outcome) {
  if (next_stage_ != stage_) return;
  for (const Task& task : std::span(stage().tasks).subspan(next_task_)) end_task(task, outcome);
  ++next_stage_;
  next_task_ = 0;
}

std::optional<TaskExit> SlurmJob::judge_by_file(const Task& task) {
  const bool may_be_hidden =
      !forgotten_.try_emplace(task.name, task.output).first->second.is_over();
  if (is_present(task.output)) return TaskExit();
  if (may_be_hidden) return {};
  return TaskExit{"it left Slurm's queue without its file", ""};
}

// What is left of a failed job would take places in the queue from the other jobs.
void SlurmJob::end_stage() {
  stage_ = has_failed_ ? job_.stages.size() : stage_ + 1;
  if (!has_failed_) return;
  std::vector<std::string> ids;
  for (const Array& array : arrays_) ids.push_back(array.id);
  submission_.cancel(ids);
  next_stage_ = stage_;
}

std::vector<std::string> SlurmJob::list_settled_reasons() const {
  std::vector<std::string> settled;
  for (const auto& [reason, standing] : reasons_) {
    if (!is_over() && standing.seconds() >= kSettledSeconds) settled.push_back(reason);
  }
  return settled;
}

}  // namespace vbake
