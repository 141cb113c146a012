#pragma once

#include "commands/bake_workload.h"
#include "commands/write_stage.h"

namespace vbake {

// Writes the user's files. No file is replaced until all are complete.
Written write_outputs(const BakeRequest& request, const Asset& asset, const KernelScene& scene,
                      const Bake& bake);

}  // namespace vbake
