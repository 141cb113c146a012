#pragma once

#include "cluster/trace_file.h"

namespace vbake {

enum class TaskState { kDone, kRunning, kMissing, kFailed };
inline constexpr std::array<std::string_view, 4> kTaskStateNames{"done", "running", "missing",
                                                                 "failed"};

struct TaskStatus {
  std::string name;
  std::string pass;
  TaskState state = TaskState::kMissing;
  std::string host;  // `host` and the fields below are empty if this job has not started the task
  Path log;
  std::string failure;
  double seconds = 0;
};

struct JobStatus {
  Path folder;
  std::string kind;
  std::string subject;
  TaskState state = TaskState::kMissing;
  std::vector<TaskStatus> tasks;
};

// Reads the status of one job's folder, or of a work folder's jobs, oldest first. Without `all`,
// finished jobs other than the latest are left out. Throws BadInput for any other kind of folder.
std::vector<JobStatus> read_status(const Path& folder, bool all);

// Writes a timeline from the records of the job's tasks. Throws BadInput.
CriticalPath write_job_trace(const Path& job_folder, const Path& trace);

}  // namespace vbake
