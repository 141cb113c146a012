#include "cluster/inline_executor.h"

#include "bake/passes.h"
#include "cluster/stopwatch.h"

namespace vbake {
namespace {

// Returns the rays traced.
uint64_t run_task(const KernelScene& scene, PassInputs& inputs, const Task& task,
                  const TaskProgress& progress) {
  switch (task.pass.kind) {
    case PassKind::kSetup:
      return run_setup(scene, inputs);
    case PassKind::kTrace:
      return run_trace(inputs, task.shard, progress);
    case PassKind::kBounce:
      run_bounce(inputs, task.pass.bounce, task.shard);
      break;
    case PassKind::kConsolidate:
      run_consolidate(inputs);
      break;
  }
  return 0;
}

}  // namespace

Execution run_inline(const KernelScene& scene, const Job& job, const kernel::Devices& devices,
                     const std::vector<Stage>& stages, const BakeProgress& progress) {
  double total = 0;
  for (const Stage& stage : stages) {
    for (const Task& task : stage) total += task.cost;
  }
  PassInputs inputs(job, devices);
  Execution execution;
  double done = 0;
  for (const Stage& stage : stages) {
    const Stopwatch stopwatch;
    const std::string pass = stage.front().pass.name();
    for (const Task& task : stage) {
      const auto report = [&](double share) {
        if (progress) progress(pass, (done + share * task.cost) / total);
      };
      report(0);
      execution.rays += run_task(scene, inputs, task, report);
      done += task.cost;
    }
    execution.times.push_back({pass, stopwatch.seconds()});
  }
  return execution;
}

}  // namespace vbake
