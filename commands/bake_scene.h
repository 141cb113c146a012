#pragma once

#include "bake/passes/passes.h"
#include "cluster/device_choice.h"
#include "cluster/execution.h"

namespace vbake {

struct Bake {
  VertexData data;
  NoiseData noise;
  Execution execution;
  DeviceChoice devices;
  kernel::Isa isa = kernel::Isa::kBaseline;
  std::vector<std::string> notes;  // on layers that cast nothing, and on parts that came out black
};

// Plans the passes, runs those whose files are missing and returns the outputs. Throws BadInput,
// or another std::exception where the machine fails.
Bake bake_scene(const Scene& scene, const Settings& settings, const RunOptions& options = {});

Bake make_bake(const KernelScene& scene, Consolidated result, const DeviceChoice& devices,
               kernel::Isa isa, Execution execution);

}  // namespace vbake
