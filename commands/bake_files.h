#pragma once

#include "bake/result/result_file.h"
#include "commands/bake_workload.h"
#include "commands/write_stage.h"

namespace vbake {

// Writes the user's files. No file is replaced until all are complete.
Written write_outputs(const BakeRequest& request, const Asset& asset, const KernelScene& scene,
                      const Bake& bake);

// What an .h5 output holds, with the arrays moved out of `asset` and `bake`.
Result take_result(const BakeRequest& request, Asset& asset, const KernelScene& scene, Bake& bake);

}  // namespace vbake
