#pragma once

#include "bake/passes/bake_job.h"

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
  std::vector<Task> tasks{};
  std::vector<Path> inputs{};
  std::vector<Path> output_files{};  // the user's files that it writes
  Ingredients ingredients{};
  double task_cost = 1;  // rough, and relative to the other stages': for showing progress
  bool uses_device = false;

  // Once it is done, nothing needs the stages between it and the result before it.
  bool is_result = false;

  // Its files lie in `folder`.
  void add_tasks(uint32_t shards, const Path& folder);
  std::vector<Path> outputs() const;
};

using Stages = std::vector<Stage>;

// The tasks that are still needed and have no whole file.
Stages keep_missing(const Stages& stages);

size_t count_tasks(const Stages& stages);

}  // namespace vbake
