#include "commands/devices.h"

#include "bake/passes/device_trial.h"

namespace vbake {

DeviceVerdict judge_device(const std::string& name) {
  try {
    const auto device = open_devices({name}, kernel::best_isa()).front();
    if (device->as_gpu() != nullptr) check_device(device);
    return {"", measure_ray_rate(device)};
  } catch (const kernel::DeviceFailure& failure) {
    return {failure.what()};
  }
}

}  // namespace vbake
