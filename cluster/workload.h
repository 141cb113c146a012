#pragma once

#include "cluster/job_folder.h"
#include "cluster/task_graph.h"

namespace vbake {

// A bake, a cull or a batch, as the executors see it.
struct Workload {
  JobSpec spec;
  Path subject;  // the user's input: an asset or a batch file
  JobFolder folder;
  Stages stages;

  // Reads the job's result once every task is done. May throw LostFile.
  std::function<void()> collect = [] {};

  // The job's folder will lie in `work`. The caller adds the stages.
  Workload(JobSpec job_spec, Path user_file, const Path& work);

  // Writes the spec and the manifest, from which other processes run and watch the job.
  void create_folder() const;

  // Removes the temporary files and leases that killed processes have left in the job's folders.
  void remove_abandoned_files() const;
};

}  // namespace vbake
