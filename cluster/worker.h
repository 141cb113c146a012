#pragma once

#include "cluster/workload.h"
#include "io/process.h"

namespace vbake {

// Runs a task unless its output file is already intact, and writes the task's record and log. A
// failure is returned in the record, and an input that turns out to be damaged is removed. An
// exception from `progress` propagates, unless it is a std::exception. `waits_for_inputs` is for
// inputs that other hosts may have written.
TaskRecord run_recorded(const JobFolder& folder, const Stage& stage, const Task& task,
                        const TaskProgress& progress, bool waits_for_inputs = false);

// The command that runs a task in a process of its own.
Argv command_of_task(const Path& worker, const JobFolder& folder, const Task& task,
                     uint32_t threads);

// What the local executor tells a worker that has finished a task, and stays for more.
struct NextTask {
  std::string name;
  uint32_t threads = 0;
};

void hand_out(const NextTask& task, const Process& worker);

// For the worker: reports that its task is done, and waits for another. Its output then
// goes to that task's log.
std::optional<NextTask> wait_for_next_task(const JobFolder& folder);

// Runs the task of that name, as `vbake task` does. A failure throws, naming the task and its log.
TaskRecord run_named_task(const Workload& workload, const std::string& name,
                          const TaskProgress& progress);

}  // namespace vbake
