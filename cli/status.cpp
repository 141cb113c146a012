#include <memory>

#include "cli/command.h"
#include "cli/run_output.h"
#include "commands/json_reports.h"
#include "commands/status.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct StatusFlags {
  Path folder;
  std::optional<Path> trace;
  bool all = false;
  bool tasks = false;
  bool json = false;
};

std::string_view name_of_state(TaskState state) {
  return kTaskStateNames.at(static_cast<size_t>(state));
}

Json describe_job(const JobStatus& job) {
  Json json = {{"job", job.folder.string()},
               {"kind", job.kind},
               {"subject", job.subject},
               {"state", name_of_state(job.state)}};
  for (const TaskStatus& task : job.tasks) {
    json["tasks"].push_back({{"name", task.name},
                             {"pass", task.pass},
                             {"state", name_of_state(task.state)},
                             {"host", task.host},
                             {"seconds", task.seconds},
                             {"log", task.log.string()},
                             {"failure", task.failure}});
  }
  return json;
}

void print_task(const TaskStatus& task) {
  fmt::print("    {} {}", task.name, name_of_state(task.state));
  if (!task.host.empty()) fmt::print(" on {}", printable(task.host));
  if (task.seconds > 0) fmt::print(" after {:.1f} s", task.seconds);
  if (!task.failure.empty()) fmt::print(": {}", printable(task.failure));
  fmt::print("\n");
  if (!task.log.empty()) fmt::print("      {}\n", task.log.string());
}

void print_job(const JobStatus& job, bool every_task) {
  fmt::print("{} of {}: {}\n  {}\n", job.kind, printable(job.subject), name_of_state(job.state),
             job.folder.string());
  for (auto first = job.tasks.begin(); first != job.tasks.end();) {
    const auto end = std::find_if(first, job.tasks.end(),
                                  [&](const TaskStatus& t) { return t.pass != first->pass; });
    fmt::print("  {:<12}", first->pass);
    for (size_t state = 0; state < kTaskStateNames.size(); ++state) {
      const auto count =
          std::ranges::count(first, end, static_cast<TaskState>(state), &TaskStatus::state);
      if (count > 0) fmt::print(" {} {}", count, kTaskStateNames.at(state));
    }
    fmt::print("\n");
    for (; first != end; ++first) {
      if (every_task || first->state == TaskState::kFailed || first->state == TaskState::kRunning)
        print_task(*first);
    }
  }
}

int run(const StatusFlags& flags) {
  if (flags.folder.empty()) reject("name a work folder or a job's, as in: vbake status work");
  const std::vector<JobStatus> jobs = read_status(flags.folder, flags.all);
  CriticalPath path;
  if (flags.trace) {
    if (jobs.empty()) reject("{}: it has no job to trace", flags.folder.string());
    path = write_job_trace(jobs.back().folder, *flags.trace);
  }
  Json json = {{"jobs", Json::array()}};
  for (const JobStatus& job : jobs) {
    json["jobs"].push_back(describe_job(job));
    if (!flags.json) print_job(job, flags.tasks);
  }
  if (jobs.empty() && !flags.json) fmt::print("no jobs\n");
  if (flags.trace) {
    json["critical_path"] = describe_critical_path(path);
    print_critical_path(path);
  }
  if (flags.json) print_json(json);
  return 0;
}

}  // namespace

Command status_command() {
  const auto state = std::make_shared<StatusFlags>();
  return {"status",
          "Show which tasks are done, running, missing or failed",
          "vbake status /farm/vbake --tasks",
          {{"folder", Syntax::kOperand, "DIR", "A work folder, or one job's folder in it",
            [state](Text t) { state->folder = t; }},
           switch_flag("all", "Show finished jobs too, and not just the latest", state->all),
           switch_flag("tasks", "List every task with its host and its log", state->tasks),
           {"trace", Syntax::kPath, "FILE.json", "Write the latest job's timeline",
            [state](Text t) { state->trace = t; }},
           switch_flag("json", "Print one JSON object", state->json)},
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
