#pragma once

#include <functional>

#include "cluster/task_graph.h"

namespace vbake {

// Told the pass that is running and the share of the bake that is done. It may throw, to stop it.
using BakeProgress = std::function<void(const std::string& pass, double done)>;

struct PassTime {
  std::string pass;
  double seconds = 0;
};

struct Execution {
  uint64_t rays = 0;
  std::vector<PassTime> times;
};

// Runs the tasks in this process, one after another, each on all threads.
Execution run_inline(const KernelScene& scene, const Job& job, const kernel::Devices& devices,
                     const std::vector<Stage>& stages, const BakeProgress& progress);

}  // namespace vbake
