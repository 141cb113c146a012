// Tries a device on the demo car, before a bake relies on it.
#pragma once

#include "kernels/device.h"

namespace vbake {

// Bakes a tiny car on the device and on the CPU. Throws DeviceFailure if the device fails, or if
// the two differ by more than rounding can explain.
void check_device(const std::shared_ptr<kernel::Device>& device);

// As check_device, for a real GPU that has not passed in this process yet.
void check_if_new_gpu(const std::shared_ptr<kernel::Device>& device);

// The rays a second of its trace pass, in a bake that is long enough to time.
double measure_ray_rate(const std::shared_ptr<kernel::Device>& device);

}  // namespace vbake
