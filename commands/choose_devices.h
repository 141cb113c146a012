// Settles which devices a bake runs on.
#pragma once

#include <future>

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

// What --device names, after each GPU's test bake.
struct OpenedDevices {
  bool has_automatic_gpu = false;
  kernel::Devices devices{};
  std::exception_ptr failure{};  // a DeviceFailure, or null
};

using EarlyDevices = std::future<std::optional<OpenedDevices>>;

// Starts CUDA and checks its GPUs on another thread, so that an asset can load meanwhile.
// The future is empty where the bake may not need them.
EarlyDevices open_devices_early(const Settings& settings, const RunOptions& options);

// Loads no driver if the work folder has the bake's result. Otherwise checks each GPU, and throws
// DeviceFailure unless `auto` chose the one that fails. The devices of `job` are not read.
ChosenDevices choose_devices(const BakeJob& job, const KernelScene& scene,
                             const RunOptions& options, EarlyDevices early = {});

// The choice with the CPU in place of `auto`, whose GPU has failed.
ChosenDevices fall_back_to_cpu(const BakeJob& job, const KernelScene& scene,
                               const RunOptions& options, const kernel::DeviceFailure& failure);

}  // namespace vbake
