#pragma once

#include "bake/job.h"

namespace vbake {

// One shard of one pass, which writes one file.
struct Task {
  Pass pass;
  uint32_t shard = 0;
  double cost = 0;  // rough, and relative to the other tasks: for showing progress
};

// The tasks of a stage are independent of each other, and wait for those of all earlier stages.
using Stage = std::vector<Task>;

std::vector<Stage> plan_stages(const Job& job);

// The tasks that have no whole file yet. None, if the last one has: it needs no other file.
std::vector<Stage> keep_missing(const Job& job, std::vector<Stage> stages);

size_t count_tasks(const std::vector<Stage>& stages);

}  // namespace vbake
