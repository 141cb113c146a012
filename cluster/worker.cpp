#include "cluster/worker.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "io/bad_input.h"
#include "io/heartbeat.h"
#include "io/shared_disk.h"

namespace vbake {
namespace {

// Only logs a failure to write the record: on a full disk, the task's own error says more.
void try_to_record(const JobFolder& folder, const Task& task, const TaskRecord& record) {
  try {
    folder.write_record(task.name, record);
  } catch (const std::exception& problem) {
    folder.log(task.name, problem.what());
  }
}

// Only the first task waits for a file that is really lost, and leaves a mark for the others.
void wait_for_inputs(const JobFolder& folder, const Stage& stage, const Task& task,
                     const TaskProgress& progress) {
  const GracePeriod grace(folder.path());
  if (grace.is_over()) return;
  for (const Path& input : stage.inputs) {
    const auto is_settled = [&] {
      return is_present(input) || is_present(folder.loss_mark_of(input));
    };
    grace.wait_until(is_settled, [&] { progress(0); });
    if (!grace.is_over() || is_settled()) continue;
    folder.log(task.name, fmt::format("waited in vain for {}", input.string()));
    const std::ofstream mark(folder.loss_mark_of(input));
  }
}

void attempt_task(const Stage& stage, const Task& task, const TaskProgress& progress,
                  TaskRecord& record) {
  const Timed timed(SpanKind::kTask, task.name);
  try {
    const TaskCounts counts = stage.run(task, progress);
    record.rays = counts.rays;
    record.device = counts.device;
  } catch (const LostFile& lost) {
    record.failure = record.lost_file = lost.what();
    discard(lost);
  } catch (const BadInput& problem) {
    record.failure = problem.what();
    record.is_hopeless = record.is_bad_input = true;
  } catch (const kernel::DeviceFailure& problem) {
    record.failure = problem.what();
    record.is_device_failure = true;
  } catch (const std::bad_alloc&) {
    record.failure = "out of memory";
  } catch (const std::exception& problem) {
    record.failure = problem.what();
  }
}

}  // namespace

TaskRecord run_recorded(const JobFolder& folder, const Stage& stage, const Task& task,
                        const TaskProgress& progress, bool waits_for_inputs) {
  TaskRecord record;
  record.host = host_name();
  record.process = getpid();
  record.start = microseconds_now();
  const std::optional<std::string> fault = find_fault(task.output);
  if (!fault) {
    record.end = record.start;
    // A coordinator on a shared disk waits for a record.
    if (!is_present(folder.record_of(task.name))) try_to_record(folder, task, record);
    return record;
  }
  if (is_present(task.output)) folder.log(task.name, "note: " + *fault + ", so it is made again");
  folder.log(task.name, fmt::format("started on {} as process {}", record.host, record.process));
  // Nobody watches a job that is in memory, and replacing a record waits for the disk.
  if (MemoryFolder::around(task.output) == nullptr) try_to_record(folder, task, record);
  const Heartbeat heartbeat(folder.record_of(task.name));
  const Recording recording;
  const auto finish_record = [&] {
    record.end = microseconds_now();
    record.spans = recording.spans();
    folder.log(task.name, record.failure.empty() ? "done" : "failed: " + record.failure);
    try_to_record(folder, task, record);
  };
  try {
    remove_file(folder.loss_mark_of(task.output));
    if (waits_for_inputs) wait_for_inputs(folder, stage, task, progress);
    attempt_task(stage, task, progress, record);
  } catch (...) {
    record.failure = "it was told to stop";
    finish_record();
    throw;
  }
  finish_record();
  return record;
}

Argv command_of_task(const Path& worker, const JobFolder& folder, const Task& task,
                     uint32_t threads) {
  Argv words{worker, "task", folder.path(), task.name};
  if (threads > 0) words.insert(words.end(), {"--threads", std::to_string(threads)});
  return words;
}

void hand_out(const NextTask& task, const Process& worker) {
  worker.tell(fmt::format("{} {}", task.name, task.threads));
}

std::optional<NextTask> wait_for_next_task(const JobFolder& folder) {
  const std::optional<std::string> message = ask_parent("done");
  if (!message) return {};
  NextTask task;
  std::istringstream(*message) >> task.name >> task.threads;
  append_own_output_to(folder.log_of(task.name));
  return task;
}

TaskRecord run_named_task(const Workload& workload, const std::string& name,
                          const TaskProgress& progress) {
  const JobFolder& folder = workload.folder;
  for (const Stage& stage : workload.stages) {
    const auto task = std::ranges::find(stage.tasks, name, &Task::name);
    if (task == stage.tasks.end()) continue;
    // The write task's own file only marks that the user's files were written.
    if (!std::ranges::all_of(stage.output_files, is_present)) remove_file(task->output);
    TaskRecord record = run_recorded(folder, stage, *task, progress, true);
    if (record.failure.empty()) return record;
    const std::string message = fmt::format("task {} failed: {} (its log is {})", name,
                                            record.failure, folder.log_of(name).string());
    if (record.is_bad_input) throw BadInput(message);
    throw std::runtime_error(message);
  }
  reject("{}: the job has no task {}", folder.path().string(), name);
}

}  // namespace vbake
