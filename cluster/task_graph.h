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

  // Runs one task, and returns the rays traced.
  std::function<uint64_t(const Task&, const TaskProgress&)> run{};
  // Puts into the work folder what the tasks need in order to run in other processes. Optional.
  std::function<void()> publish{};

  std::vector<Task> tasks{};
  std::vector<Path> inputs{};
  std::vector<Path> output_files{};  // the user's files that it writes
  CacheKey key{};                    // empty unless its files are cached
  double task_cost = 1;  // rough, and relative to the other stages': for showing progress
  bool uses_device = false;

  // Once a result is there, the stages since the result before it are not needed.
  bool is_result = false;

  // Adds a task for each shard, whose file lies in `folder`.
  void add_tasks(uint32_t shards, const Path& folder);
  std::vector<Path> outputs() const;
};

using Stages = std::vector<Stage>;

// The tasks that are still needed and have no whole file.
Stages keep_missing(const Stages& stages);

size_t count_tasks(const Stages& stages);

void publish_inputs(const Stages& stages);

}  // namespace vbake
