// Settles which devices a bake runs on.
#pragma once

#include "bake/passes/bake_job.h"
#include "cluster/run_options.h"

namespace vbake {

struct ChosenDevices {
  DeviceChoice choice;
  kernel::Devices opened{};    // if this process will run the tasks, and has any to run
  bool may_fall_back = false;  // whether `auto` has chosen a GPU
  bool allows_one_process = false;
  std::vector<std::string> notes{};
};

// Loads no driver if the work folder has the bake's result. Otherwise checks each GPU, and throws
// DeviceFailure unless `auto` chose the one that fails. The devices of `job` are not read.
ChosenDevices choose_devices(const BakeJob& job, const KernelScene& scene,
                             const RunOptions& options);

// The choice with the CPU in place of `auto`, whose GPU has failed.
ChosenDevices fall_back_to_cpu(const BakeJob& job, const KernelScene& scene,
                               const RunOptions& options, const kernel::DeviceFailure& failure);

}  // namespace vbake
