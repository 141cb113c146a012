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

// The devices that planning has fixed for a job.
struct DeviceChoice {
  std::vector<std::string> names;
  std::optional<Path> kernel_dir;
  std::string identity;     // for the cache key
  bool is_by_kind = false;  // a farm's models and drivers are not known where it is planned

  // Opens the devices here, and pins their models and drivers.
  static DeviceChoice on_this_machine(const std::vector<std::string>& names, kernel::Isa isa,
                                      const std::optional<Path>& kernel_dir);
  static DeviceChoice by_kind(const std::vector<std::string>& names);

  // Such as cpu+opencl:0.
  std::string label() const;

  bool mixes_unlike_devices() const;

  // Throws std::runtime_error if this machine does not have the planned devices.
  kernel::Devices open(kernel::Isa isa) const;
};

}  // namespace vbake
