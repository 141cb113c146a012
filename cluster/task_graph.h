#pragma once

#include "bake/passes/passes.h"

namespace vbake {

// One shard of one pass, which writes one checksummed file.
struct Task {
  std::string name;  // unique in its job
  std::string pass;
  uint32_t shard = 0;
  Path output;
};

// The tasks of a stage are independent of each other, and wait for those of all earlier stages.
struct Stage {
  std::string pass;

  // Runs one task.
  std::function<TaskCounts(const Task&, const TaskProgress&)> run{};
  // Puts into the work folder what the tasks need in order to run in other processes. Optional.
  std::function<void()> publish{};

  std::vector<Task> tasks{};
  std::vector<Path> inputs{};
  std::vector<Path> output_files{};  // the user's files that the stage writes
  CacheKey key{};                    // empty unless the stage's outputs are cached
  double task_cost = 1;  // a rough cost relative to other stages' tasks, for showing progress
  bool uses_device = false;

  // Once a result stage's outputs exist, the stages since the previous result need not run.
  bool is_result = false;

  // Adds a task for each shard, with its output file in `folder`.
  void add_tasks(uint32_t shards, const Path& folder);
  std::vector<Path> outputs() const;
};

using Stages = std::vector<Stage>;

// The stages, reduced to the tasks that are still needed and have no intact output file. Adds
// to `faults` what is wrong with each file that is there.
Stages keep_missing(const Stages& stages, std::set<std::string>& faults);

size_t count_tasks(const Stages& stages);

void publish_inputs(const Stages& stages);

}  // namespace vbake
