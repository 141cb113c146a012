#include "cluster/task_attempts.h"

#include <fmt/core.h>

#include <fstream>

namespace vbake {

void RecordTally::add(const std::string& pass, const TaskRecord& record, Execution& execution) {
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

void TaskAttempts::add_exit(const Task& task, const TaskExit& outcome) {
  const Exit exit{task, outcome, GracePeriod(task.output)};
  if (outcome.record || exit.grace.is_over() || are_files_seen(exit))
    return count_attempt(task, outcome);
  hidden_.push_back(exit);
}

void TaskAttempts::wait_for_files() {
  for (const Exit& exit : std::exchange(hidden_, {})) {
    exit.grace.wait_until([&] { return are_files_seen(exit); },
                          [&] {
                            if (options_.progress) options_.progress("waiting for the disk", 1);
                          });
    count_attempt(exit.task, exit.outcome);
  }
}

// A task that fails may have been killed before it could finish its record. One that never started
// has no record, and its log may end with another program's words, which do not name the task.
bool TaskAttempts::are_files_seen(const Exit& exit) const {
  const std::optional<TaskRecord> record = folder_.read_record(exit.task.name);
  if (exit.outcome.failure.empty())
    return record && record->end != 0 && is_present(exit.task.output);
  const std::string printed = last_printed_line(exit.task);
  const bool never_started =
      exit.outcome.host.empty() ||
      (!printed.empty() && printed.find(exit.task.name) == std::string::npos);
  return record || never_started;
}

void TaskAttempts::count_attempt(const Task& task, const TaskExit& outcome) {
  std::optional<TaskRecord> record =
      outcome.record ? outcome.record : folder_.read_record(task.name);
  if (!outcome.failure.empty() && !outcome.record) record = record_failure(task, outcome, record);
  Attempts& attempts = attempts_[task.name];
  if (++attempts.count > 1) ++execution_.retries;
  attempts.last = record.value_or(TaskRecord());
  attempts.last.spans.clear();
  if (!record) return;
  if (!record->lost_file.empty()) execution_.faults.insert(record->lost_file);
  tally_.add(task.pass, *record, execution_);
  if (options_.trace && !record->spans.empty())
    execution_.workers.push_back({record->host, record->process, std::move(record->spans)});
}

// Completes a failed task's record: a task that was killed or never started gave no cause.
TaskRecord TaskAttempts::record_failure(const Task& task, const TaskExit& outcome,
                                        std::optional<TaskRecord> own) {
  TaskRecord record = std::move(own).value_or(TaskRecord());
  const bool has_own_cause = record.end != 0 && !record.failure.empty();
  if (record.end == 0) record.end = microseconds_now();
  if (record.start == 0) record.start = record.end;
  if (record.host.empty()) record.host = outcome.host;
  record.is_hopeless = record.is_hopeless || outcome.is_hopeless;
  const std::string cause = has_own_cause ? record.failure : last_printed_line(task);
  record.failure = cause.empty() ? outcome.failure : fmt::format("{}; {}", cause, outcome.failure);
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
std::string TaskAttempts::last_printed_line(const Task& task) const {
  std::ifstream log(folder_.log_of(task.name));
  std::string last;
  for (std::string line; std::getline(log, line);) last = line;
  return last.find("Z ") == 19 ? "" : last;
}

bool TaskAttempts::give_up_on(const Task& task) {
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

}  // namespace vbake
