#include "cluster/worker.h"

#include <unistd.h>
#include <algorithm>

#include "bake/parallel.h"
#include "cluster/heartbeat.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

// On a full disk, the task's own failure says more than that of its record.
void try_to_record(const JobFolder& folder, const Task& task, const TaskRecord& record) {
  try {
    folder.write_record(task.name, record);
  } catch (const std::exception& problem) {
    folder.log(task.name, problem.what());
  }
}

void attempt_task(Workload& workload, const Task& task, const TaskProgress& progress,
                  TaskRecord& record) {
  const Timed timed(SpanKind::kTask, task.name);
  try {
    record.rays = workload.run(task, progress);
  } catch (const LostFile& lost) {
    record.failure = lost.what();
    discard(lost);
  } catch (const BadInput& problem) {
    record.failure = problem.what();
    record.is_hopeless = record.is_bad_input = true;
  } catch (const std::bad_alloc&) {
    record.failure = "out of memory";
  } catch (const std::exception& problem) {
    record.failure = problem.what();
  }
}

}  // namespace

TaskRecord run_recorded(Workload& workload, const JobFolder& folder, const Task& task,
                        const TaskProgress& progress) {
  TaskRecord record;
  record.host = host_name();
  record.process = getpid();
  record.start = microseconds_now();
  if (is_whole_pass_file(task.output)) {
    record.end = record.start;
    return record;
  }
  folder.log(task.name, fmt::format("started on {} as process {}", record.host, record.process));
  try_to_record(folder, task, record);
  const Heartbeat heartbeat(folder.record_of(task.name));
  const Recording recording;
  const auto conclude = [&] {
    record.end = microseconds_now();
    record.spans = recording.spans();
    folder.log(task.name, record.failure.empty() ? "done" : "failed: " + record.failure);
    try_to_record(folder, task, record);
  };
  try {
    attempt_task(workload, task, progress, record);
  } catch (...) {
    record.failure = "it was told to stop";
    conclude();
    throw;
  }
  conclude();
  return record;
}

Words command_of_task(const Path& worker, const JobFolder& folder, const Task& task,
                      uint32_t threads) {
  Words words{worker, "task", folder.path(), task.name};
  if (threads > 0) words.insert(words.end(), {"--threads", std::to_string(threads)});
  return words;
}

TaskRecord run_task(const Path& job_folder, const std::string& name, uint32_t threads,
                    const TaskProgress& progress) {
  RunOptions options;
  options.threads = threads;
  validate(options);
  if (threads > 0) set_thread_count(static_cast<int>(threads));
  const JobFolder folder(canonical_name(job_folder));
  const std::unique_ptr<Workload> workload = folder.open_workload();
  for (const Stage& stage : workload->stages(folder.path())) {
    const auto task = std::ranges::find(stage.tasks, name, &Task::name);
    if (task == stage.tasks.end()) continue;
    // Its own file only marks that the user's were written.
    if (!std::ranges::all_of(stage.output_files, is_present)) std::filesystem::remove(task->output);
    TaskRecord record = run_recorded(*workload, folder, *task, progress);
    if (record.failure.empty()) return record;
    const std::string message = fmt::format("task {} failed: {} (its log is {})", name,
                                            record.failure, folder.log_of(name).string());
    if (record.is_bad_input) throw BadInput(message);
    throw std::runtime_error(message);
  }
  reject("{}: the job has no task {}", job_folder.string(), name);
}

}  // namespace vbake
