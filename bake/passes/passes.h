// The passes of a bake. Each reads the files of earlier passes and writes its own.
#pragma once

#include <functional>

#include "bake/passes/pass_inputs.h"

namespace vbake {

// Called with the share of a task that is done, by one thread at a time. It may throw to stop the
// task.
using TaskProgress = std::function<void(double)>;

struct TaskCounts {
  uint64_t rays = 0;
  kernel::DeviceCounters device{};
};

// Welds vertices into sites and groups them into blocks. Returns the rays traced.
uint64_t run_setup(KernelScene scene, PassInputs& inputs);

// Traces a shard's paths: sums those that reach a light, and stores those that end on a surface as
// links. Returns the rays traced.
uint64_t run_trace(PassInputs& inputs, uint32_t shard, const TaskProgress& progress);

// Gathers a shard's light after exactly `bounce` bounces, from its links and the earlier bounces.
// Traces no rays.
void run_bounce(PassInputs& inputs, uint32_t bounce, uint32_t shard);

// Sums the bounces and fits a shard's regions, applies a plain sky's colour, and gives each of
// their vertices its site's values.
void run_consolidate(PassInputs& inputs, uint32_t shard);

// Runs the passes of one job. Tasks in one process share an instance, and so share what they have
// read.
class BakePasses {
 public:
  // `scene` must outlive this object. A worker has none, and its setup reads the job's scene file.
  // `opened` are the job's devices, if the caller has them open already.
  BakePasses(BakeJob job, const KernelScene* scene, kernel::Devices opened = {})
      : job_(std::move(job)), scene_(scene), opened_(std::move(opened)) {}

  // Writes the job's scene file, for a setup that runs in another process.
  void publish_scene() const;

  TaskCounts run(Pass pass, uint32_t shard, const TaskProgress& progress);

 private:
  uint64_t run_pass(PassInputs& inputs, Pass pass, uint32_t shard,
                    const TaskProgress& progress) const;

  BakeJob job_;
  const KernelScene* scene_;
  kernel::Devices opened_;
  std::unique_ptr<PassInputs> inputs_;
  // Why no task can run again, once light that the files lack is gone.
  std::exception_ptr light_lost_;
};

}  // namespace vbake
