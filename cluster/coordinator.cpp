#include "cluster/coordinator.h"

#include <fstream>
#include <list>

#include "cluster/executors/executor.h"
#include "cluster/explain.h"
#include "cluster/heartbeat.h"
#include "cluster/plan_file.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

// Sums records into an execution.
class RecordTally {
 public:
  void add(const std::string& pass, const TaskRecord& record, Execution& execution) {
    execution.rays += record.rays;
    execution.device += record.device;
    auto& [start, end] = passes_.try_emplace(pass, record.start, record.end).first->second;
    start = std::min(start, record.start);
    end = std::max(end, record.end);
    auto time = std::ranges::find(execution.times, pass, &PassTime::pass);
    if (time == execution.times.end()) time = execution.times.insert(time, {pass});
    time->rays += record.rays;
    time->seconds = static_cast<double>(end - start) * 1e-6;
  }

 private:
  std::map<std::string, std::pair<int64_t, int64_t>> passes_;
};

// Also touches the stages' folders, since `gc` judges the last use by modification time.
Execution begin_execution(const Workload& workload, const Path& work, const Stages& missing) {
  for (const Stage& stage : workload.stages) {
    if (stage.is_result || !missing.empty()) touch(stage.tasks.front().output.parent_path());
  }
  Execution execution;
  execution.job = workload.folder.path();
  execution.tasks_run = count_tasks(missing);
  execution.tasks_reused = count_tasks(workload.stages) - execution.tasks_run;
  execution.reasons = explain_and_remember(workload, work, missing);
  return execution;
}

void remove_records(const JobFolder& folder, const Stages& stages) {
  for (const Stage& stage : stages) {
    for (const Task& task : stage.tasks) std::filesystem::remove(folder.record_of(task.name));
  }
}

// The state of one workload across all rounds: its missing tasks, attempts and totals.
class CoordinatedJob {
 public:
  // The workload's folder must have been created.
  CoordinatedJob(const Workload& workload, const Path& work, const RunOptions& options)
      : workload_(workload),
        options_(options),
        folder_(workload.folder),
        lease_(folder_.path()),
        missing_(keep_missing(workload.stages)),
        execution_(begin_execution(workload, work, missing_)) {}

  const Execution& execution() const { return execution_; }

  // The next round's tasks; nullopt once the result is collected or no task is worth retrying.
  std::optional<PendingJob> plan_round() {
    if (is_over_) return {};
    if (rounds_++ > 0) missing_ = keep_missing(workload_.stages);
    if (missing_.empty() && !try_to_collect()) missing_ = keep_missing(workload_.stages);
    drop_given_up_tasks();
    is_over_ = missing_.empty();
    if (is_over_) return {};
    remove_records(folder_, missing_);
    if (options_.executor != Executor::kInline) publish_inputs(missing_);
    return PendingJob{folder_, missing_};
  }

  void add_exit(const Task& task, const TaskExit& outcome) {
    std::optional<TaskRecord> record =
        outcome.record ? outcome.record : folder_.read_record(task.name);
    if (!outcome.failure.empty() && !outcome.record) record = record_failure(task, outcome, record);
    Attempts& attempts = attempts_[task.name];
    if (++attempts.count > 1) ++execution_.retries;
    attempts.last = record.value_or(TaskRecord());
    attempts.last.spans.clear();
    if (!record) return;
    tally_.add(task.pass, *record, execution_);
    if (options_.trace && !record->spans.empty())
      execution_.workers.push_back({record->host, record->process, std::move(record->spans)});
  }

 private:
  struct Attempts {
    uint32_t count = 0;
    TaskRecord last;
  };

  bool try_to_collect() {
    try {
      workload_.collect();
      return true;
    } catch (const LostFile& lost) {
      discard(lost);
      if (keep_missing(workload_.stages).empty()) workload_.collect();
      return false;
    }
  }

  // Completes a failed task's record: a task that was killed or never started gave no cause.
  TaskRecord record_failure(const Task& task, const TaskExit& outcome,
                            std::optional<TaskRecord> own) {
    TaskRecord record = std::move(own).value_or(TaskRecord());
    const bool has_own_cause = record.end != 0 && !record.failure.empty();
    if (record.end == 0) record.end = microseconds_now();
    if (record.start == 0) record.start = record.end;
    if (record.host.empty()) record.host = outcome.host;
    record.is_hopeless = record.is_hopeless || outcome.is_hopeless;
    const std::string cause = has_own_cause ? record.failure : last_printed_line(task);
    record.failure =
        cause.empty() ? outcome.failure : fmt::format("{}; {}", cause, outcome.failure);
    folder_.log(task.name, outcome.failure);
    try {
      folder_.write_record(task.name, record);
    } catch (const std::exception& problem) {
      record.failure += fmt::format("; {}", problem.what());
    }
    return record;
  }

  // The log's last line if the process printed it, such as an error about a missing library. Lines
  // from JobFolder::log begin with a date, and give an empty string.
  std::string last_printed_line(const Task& task) const {
    std::ifstream log(folder_.log_of(task.name));
    std::string last;
    for (std::string line; std::getline(log, line);) last = line;
    return last.find("Z ") == 19 ? "" : last;
  }

  // Drops the tasks that have been given up, and all later stages. The other tasks of the same
  // stage still run, since in a batch they are other assets.
  void drop_given_up_tasks() {
    for (size_t s = 0; s < missing_.size(); ++s) {
      if (std::erase_if(missing_[s].tasks, [&](const Task& t) { return give_up_on(t); }) > 0)
        missing_.resize(missing_[s].tasks.empty() ? s : s + 1);
    }
  }

  bool give_up_on(const Task& task) {
    const auto& [count, last] = attempts_[task.name];
    if (count <= options_.retries && !last.is_hopeless) return false;
    std::vector<TaskFailure>& failures = execution_.failures;
    if (std::ranges::find(failures, task.name, &TaskFailure::task) != failures.end()) return true;
    std::string message = fmt::format(
        "task {} failed {}{}: {}", task.name, count == 1 ? "once" : fmt::format("{} times", count),
        last.host.empty() ? "" : ", last on " + last.host,
        last.failure.empty() ? "its file keeps getting lost" : last.failure);
    if (options_.work && !options_.scratch)
      message += fmt::format(" (its log is {})", folder_.log_of(task.name).string());
    failures.push_back({task.name, last.is_bad_input ? last.failure : message, last.is_bad_input,
                        last.is_device_failure});
    return true;
  }

  const Workload& workload_;
  const RunOptions& options_;
  const JobFolder& folder_;
  Lease lease_;

  Stages missing_;
  Execution execution_;
  RecordTally tally_;
  std::map<std::string, Attempts> attempts_;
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
Stages prepare_for_farm(const Workload& workload) {
  workload.create_folder();
  lease_for_farm(workload.folder.path());
  // The user's files may have changed since the same job last wrote them.
  std::filesystem::remove(workload.stages.back().tasks.back().output);
  Stages missing = keep_missing(workload.stages);
  remove_records(workload.folder, workload.stages);
  publish_inputs(missing);
  return missing;
}

Execution hand_over(const Workload& workload, const RunOptions& options) {
  const PendingJob job{workload.folder, prepare_for_farm(workload)};
  Execution execution = begin_execution(workload, workload.folder.work(), job.stages);
  if (options.detach) execution.slurm_jobs = submit_to_slurm(job, options);
  for (const Path& file : options.plan_files) {
    save_file(file, extension_of(file) == ".ninja" ? plan_as_ninja(job, options)
                                                   : plan_as_json(job, options));
  }
  if (!options.detach && options.plan_files.empty()) execution.plan = plan_as_json(job, options);
  return execution;
}

}  // namespace

void Execution::throw_if_failed() const {
  if (failures.empty()) return;
  if (failures[0].is_bad_input) throw BadInput(failures[0].message);
  if (failures[0].is_device_failure) throw kernel::DeviceFailure(failures[0].message);
  throw std::runtime_error(failures[0].message);
}

std::vector<Execution> execute_all(std::span<const Workload> workloads, const Path& work,
                                   const RunOptions& options) {
  std::list<CoordinatedJob> jobs;
  for (const Workload& workload : workloads) {
    workload.create_folder();
    jobs.emplace_back(workload, work, options);
  }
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
  return begin_execution(workload, workload.folder.work(), prepare_for_farm(workload));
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
