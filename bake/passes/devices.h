#pragma once

#include "io/files.h"
#include "kernels/device.h"
#include "kernels/gpu/driver.h"

namespace vbake {

// The CPU first. An entry with a problem cannot be used.
std::vector<kernel::DeviceInfo> list_devices();

// The first usable GPU, or else the CPU.
std::string automatic_device(const std::vector<kernel::DeviceInfo>& devices);

// Throws BadInput unless it is auto, cpu, opencl[:N] or cuda[:N].
void validate_device_name(const std::string& name);

// `kernel_dir` stands in for the embedded kernels/ folder, for OpenCL. A device that is missing
// throws std::runtime_error: there is no falling back.
kernel::Devices open_devices(const std::vector<std::string>& names, kernel::Isa isa,
                             const std::optional<Path>& kernel_dir = {});

}  // namespace vbake
