#pragma once

#include <set>

#include "io/files.h"
#include "kernels/device_counters.h"
#include "kernels/timeline.h"

namespace vbake {

struct PassTime {
  std::string pass;
  double seconds = 0;
  uint64_t rays = 0;
};

// Why a pass had to run.
struct RerunReason {
  std::string pass;
  size_t tasks = 0;
  std::string cause;
};

struct ProcessTimeline {
  std::string host;
  int process = 0;
  std::vector<TimeSpan> spans;
};

// A task that failed and will not be retried.
struct TaskFailure {
  std::string task;
  std::string message;  // names the task, the cause and the log
  bool is_bad_input = false;
  bool is_device_failure = false;
};

// What became of a job.
struct Execution {
  Path job;              // the job's folder
  size_t tasks_run = 0;  // for a job that was handed over, the tasks left to run
  size_t tasks_reused = 0;
  size_t retries = 0;
  uint64_t rays = 0;
  kernel::DeviceCounters device;
  std::vector<PassTime> times;  // from each pass's first start to its last end
  std::vector<RerunReason> reasons;
  std::vector<TaskFailure> failures;
  std::set<std::string> faults;  // of the files that were lost, damaged or not the right ones
  std::vector<ProcessTimeline> workers;  // if a trace was asked for

  std::vector<std::string> slurm_jobs;  // the arrays' ids, if the job was detached
  std::string plan;                     // JSON, if the job was planned without a plan file

  // Counts in a job that ran on the CPU before this one, and whose faults have been told.
  void add_earlier(const Execution& earlier);

  // The faults, as notes for the user.
  std::vector<std::string> describe_faults() const;

  // Throws the first of `failures`, as BadInput, DeviceFailure or std::runtime_error.
  void throw_if_failed() const;
};

}  // namespace vbake
