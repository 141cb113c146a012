#include "cluster/coordinator.h"

#include <list>

#include "cluster/executors/executor.h"
#include "cluster/explain.h"
#include "cluster/lease.h"
#include "cluster/plan_file.h"
#include "cluster/task_attempts.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

// Also touches the stages' folders, since `gc` judges the last use by modification time.
void begin_execution(const Workload& workload, const Path& work, const Stages& missing,
                     Execution& execution) {
  for (const Stage& stage : workload.stages) {
    if (stage.is_result || !missing.empty()) touch(stage.tasks.front().output.parent_path());
  }
  execution.job = workload.folder.path();
  execution.tasks_run = count_tasks(missing);
  execution.tasks_reused = count_tasks(workload.stages) - execution.tasks_run;
  execution.reasons = explain_and_remember(workload, work, missing);
}

void remove_records(const JobFolder& folder, const Stages& stages) {
  for (const Stage& stage : stages) {
    for (const Task& task : stage.tasks) remove_file(folder.record_of(task.name));
    for (const Path& input : stage.inputs) remove_file(folder.loss_mark_of(input));
  }
}

// The state of one workload across all rounds: its missing tasks, attempts and totals.
class CoordinatedJob {
 public:
  CoordinatedJob(const Workload& workload, const Path& work, const RunOptions& options)
      : workload_(workload),
        options_(options),
        lease_(workload.folder.path()),
        attempts_(workload.folder, options, execution_) {
    workload.create_folder();
    find_missing();
    begin_execution(workload, work, missing_, execution_);
  }

  const Execution& execution() const { return execution_; }

  // The next round's tasks; nullopt once the result is collected or no task is worth retrying.
  std::optional<PendingJob> plan_round() {
    if (is_over_) return {};
    attempts_.wait_for_files();
    workload_.remove_abandoned_files();
    if (rounds_++ > 0) find_missing();
    if (missing_.empty()) collect_or_find_missing();
    drop_given_up_tasks();
    is_over_ = missing_.empty();
    if (is_over_) return {};
    remove_records(workload_.folder, missing_);
    if (options_.executor != Executor::kInline) publish_inputs(missing_);
    return PendingJob{workload_.folder, missing_};
  }

  void add_exit(const Task& task, const TaskExit& outcome) { attempts_.add_exit(task, outcome); }

 private:
  void find_missing() { missing_ = keep_missing(workload_.stages, execution_.faults); }

  void collect_or_find_missing() {
    try {
      workload_.collect();
    } catch (const LostFile& lost) {
      execution_.faults.insert(lost.what());
      discard(lost);
      find_missing();
      if (missing_.empty()) workload_.collect();
    }
  }

  // Drops the tasks that have been given up, and all later stages. The other tasks of the same
  // stage still run, since in a batch they are other assets.
  void drop_given_up_tasks() {
    const auto is_given_up = [&](const Task& task) { return attempts_.give_up_on(task); };
    for (size_t s = 0; s < missing_.size(); ++s) {
      if (std::erase_if(missing_[s].tasks, is_given_up) > 0)
        missing_.resize(missing_[s].tasks.empty() ? s : s + 1);
    }
  }

  const Workload& workload_;
  const RunOptions& options_;
  Lease lease_;

  Stages missing_;
  Execution execution_;
  TaskAttempts attempts_;
  size_t rounds_ = 0;
  bool is_over_ = false;
};

class Round : public TaskObserver {
 public:
  Round(std::list<CoordinatedJob>& jobs, const RunOptions& options) : options_(options) {
    for (CoordinatedJob& job : jobs) {
      std::optional<PendingJob> pending = job.plan_round();
      if (!pending) continue;
      for (const Stage& stage : pending->stages)
        total_cost_ += stage.task_cost * static_cast<double>(stage.tasks.size());
      owners_.push_back(&job);
      jobs_.push_back(std::move(*pending));
    }
  }

  // Returns false if there was nothing to run.
  bool run() {
    if (jobs_.empty()) return false;
    if (options_.executor == Executor::kInline) run_inline(jobs_, *this);
    if (options_.executor == Executor::kLocal) run_local(jobs_, options_, *this);
    if (options_.executor == Executor::kSlurm) run_slurm(jobs_, options_, *this);
    return true;
  }

  void ended(size_t job, const Stage& stage, const Task& task, const TaskExit& outcome) override {
    done_cost_ += stage.task_cost;
    owners_[job]->add_exit(task, outcome);
  }

  void running(const Stage& stage, double share) override {
    if (options_.progress)
      options_.progress(stage.pass, (done_cost_ + share * stage.task_cost) / total_cost_);
  }

 private:
  const RunOptions& options_;
  std::vector<PendingJob> jobs_;
  std::vector<CoordinatedJob*> owners_;
  double total_cost_ = 0;
  double done_cost_ = 0;
};

// Returns the stages that are left to run.
Stages prepare_for_farm(const Workload& workload, Execution& execution) {
  lease_for_farm(workload.folder.path());
  workload.create_folder();
  workload.remove_abandoned_files();
  // The user's files may have changed since the same job last wrote them.
  const Path& written = workload.stages.back().tasks.back().output;
  if (const std::error_code problem = remove_file(written)) fail_to_write(written, problem);
  Stages missing = keep_missing(workload.stages, execution.faults);
  remove_records(workload.folder, workload.stages);
  publish_inputs(missing);
  begin_execution(workload, workload.folder.work(), missing, execution);
  return missing;
}

Execution hand_over(const Workload& workload, const RunOptions& options) {
  Execution execution;
  // An earlier run of the same job may still be on the farm.
  const bool was_leased = has_farm_lease(workload.folder.path());
  const PendingJob job{workload.folder, prepare_for_farm(workload, execution)};
  try {
    if (options.detach) execution.slurm_jobs = submit_to_slurm(job, options);
  } catch (...) {
    if (!was_leased) end_farm_lease(workload.folder.path());
    throw;
  }
  for (const Path& file : options.plan_files) {
    save_file(file, extension_of(file) == ".ninja" ? plan_as_ninja(job, options)
                                                   : plan_as_json(job, options));
  }
  if (!options.detach && options.plan_files.empty()) execution.plan = plan_as_json(job, options);
  return execution;
}

}  // namespace

void Execution::add_earlier(const Execution& earlier) {
  tasks_run += earlier.tasks_run;
  tasks_reused += earlier.tasks_reused;
  retries += earlier.retries;
  rays += earlier.rays;
  times.insert(times.begin(), earlier.times.begin(), earlier.times.end());
  reasons.insert(reasons.begin(), earlier.reasons.begin(), earlier.reasons.end());
  workers.insert(workers.begin(), earlier.workers.begin(), earlier.workers.end());
}

std::vector<std::string> Execution::describe_faults() const {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> notes;
  for (const std::string& fault : faults) {
    if (notes.size() < kMostNamed) notes.push_back(fault + ", so it is made again");
  }
  if (notes.size() < faults.size())
    notes.push_back(
        fmt::format("in all, {} files of the work folder are made again", faults.size()));
  return notes;
}

void Execution::throw_if_failed() const {
  if (failures.empty()) return;
  if (failures[0].is_bad_input) throw BadInput(failures[0].message);
  if (failures[0].is_device_failure) throw kernel::DeviceFailure(failures[0].message);
  throw std::runtime_error(failures[0].message);
}

std::vector<Execution> execute_all(std::span<const Workload> workloads, const Path& work,
                                   const RunOptions& options) {
  std::list<CoordinatedJob> jobs;
  for (const Workload& workload : workloads) jobs.emplace_back(workload, work, options);
  while (Round(jobs, options).run()) {
  }
  std::vector<Execution> executions;
  for (const CoordinatedJob& job : jobs) executions.push_back(job.execution());
  return executions;
}

Execution execute(const Workload& workload, const Path& work, const RunOptions& options) {
  if (options.hands_over()) return hand_over(workload, options);
  Execution execution = execute_all({&workload, 1}, work, options).front();
  execution.throw_if_failed();
  return execution;
}

Execution leave_for_farm(const Workload& workload) {
  Execution execution;
  prepare_for_farm(workload, execution);
  return execution;
}

Execution sum_records(const JobFolder& folder, const Manifest& manifest) {
  Execution execution;
  RecordTally tally;
  for (const Manifest::Entry& task : manifest.tasks) {
    std::optional<TaskRecord> record = folder.read_record(task.name);
    if (!record || record->end == 0) continue;
    tally.add(task.pass, *record, execution);
    execution.workers.push_back({record->host, record->process, std::move(record->spans)});
  }
  return execution;
}

}  // namespace vbake
