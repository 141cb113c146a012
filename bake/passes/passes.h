// The passes of a bake. Each reads the files of earlier passes and writes its own.
#pragma once

#include <functional>

#include "bake/passes/pass_inputs.h"
#include "bake/setup/findings.h"
#include "bake/vertex_data.h"

namespace vbake {

// Called with the share of a task that is done, by one thread at a time. It may throw to stop the
// task.
using TaskProgress = std::function<void(double)>;

// Welds vertices into sites and groups them into blocks. Returns the rays traced.
uint64_t run_setup(KernelScene scene, PassInputs& inputs);

// Traces a shard's paths: sums those that reach a light, and stores those that end on a surface as
// links. Returns the rays traced.
uint64_t run_trace(PassInputs& inputs, uint32_t shard, const TaskProgress& progress);

// Gathers a shard's light after exactly `bounce` bounces, from its links and the earlier bounces.
// Traces no rays.
void run_bounce(PassInputs& inputs, uint32_t bounce, uint32_t shard);

// Sums the bounces, applies a plain sky's colour and gives each vertex its site's values.
void run_consolidate(PassInputs& inputs);

struct Consolidated {
  VertexData data;
  NoiseData noise;
  std::vector<PartFinding> findings;
};

Consolidated read_consolidated(const BakeJob& job);

// Runs the passes of one job. Tasks in one process share an instance, and so share what they have
// read.
class BakePasses {
 public:
  // `scene` must outlive this object. If `scene` is null, setup reads the job's scene file instead.
  BakePasses(BakeJob job, const KernelScene* scene) : job_(std::move(job)), scene_(scene) {}

  // Writes the job's scene file, for a setup that runs in another process.
  void publish_scene() const;

  // Returns the rays traced.
  uint64_t run(Pass pass, uint32_t shard, const TaskProgress& progress);

 private:
  BakeJob job_;
  const KernelScene* scene_;
  std::unique_ptr<PassInputs> inputs_;
};

}  // namespace vbake
