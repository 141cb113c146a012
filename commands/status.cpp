#include "commands/status.h"

#include "bake/compare/digest.h"
#include "cluster/coordinator.h"
#include "io/bad_input.h"
#include "io/heartbeat.h"

namespace vbake {
namespace {

TaskStatus read_task_status(const JobFolder& folder, const Manifest::Entry& task) {
  TaskStatus status{task.name, task.pass, TaskState::kMissing, "", {}, ""};
  if (const std::optional<TaskRecord> record = folder.read_record(task.name)) {
    const bool has_ended = record->end != 0;
    const bool is_alive = !has_ended && age_of(folder.record_of(task.name)) < kHeartbeatLife;
    status.host = record->host;
    status.log = folder.log_of(task.name);
    status.failure = has_ended || is_alive ? record->failure : "it has stopped answering";
    if (has_ended) status.seconds = record->seconds();
    if (is_alive) status.state = TaskState::kRunning;
    if (!status.failure.empty()) status.state = TaskState::kFailed;
  }
  if (is_intact_pass_file(folder.work() / task.output)) {
    status.state = TaskState::kDone;
    status.failure.clear();
  }
  return status;
}

JobStatus read_job_status(const JobFolder& folder, const Manifest& manifest) {
  JobStatus job{folder.path(), manifest.kind, manifest.subject, TaskState::kDone, {}};
  std::set<TaskState> states;
  for (const Manifest::Entry& task : manifest.tasks) {
    const TaskState state = job.tasks.emplace_back(read_task_status(folder, task)).state;
    states.insert(state);
    if (state != TaskState::kDone && std::ranges::count(manifest.results, task.output) > 0)
      job.state = TaskState::kMissing;
  }
  for (const TaskState state : {TaskState::kFailed, TaskState::kRunning}) {
    if (job.state != TaskState::kDone && states.contains(state)) job.state = state;
  }
  return job;
}

}  // namespace

std::vector<JobStatus> read_status(const Path& folder, bool all) {
  const JobFolder as_job(canonical_name(folder));
  const bool is_job = is_present(as_job.manifest_file());
  if (!is_job && !is_present(folder / "jobs"))
    reject("{}: neither a work folder nor a job's folder", folder.string());
  const std::vector<JobFolder> folders =
      is_job ? std::vector{as_job} : JobFolder::list(as_job.path());
  std::vector<JobStatus> jobs;
  for (const JobFolder& job : folders) {
    const std::optional<Manifest> manifest = job.read_manifest();
    if (!manifest) continue;
    const bool looks_done = std::ranges::all_of(
        manifest->results, [&](const std::string& file) { return is_present(job.work() / file); });
    if (all || !looks_done || &job == &folders.back())
      jobs.push_back(read_job_status(job, *manifest));
  }
  return jobs;
}

CriticalPath write_job_trace(const Path& job_folder, const Path& trace) {
  if (extension_of(trace) != ".json") reject("--trace must name a .json");
  require_writable(trace);
  refuse_to_overwrite_digest(trace);
  const JobFolder folder(job_folder);
  return write_trace(trace,
                     sum_records(folder, folder.read_manifest().value_or(Manifest())).workers);
}

}  // namespace vbake
