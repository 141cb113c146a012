#pragma once

#include <optional>

#include "io/files.h"
#include "kernels/device.h"
#include "kernels/gpu/driver.h"

namespace vbake {

// Lists every device, with the CPU first. A device whose `problem` is set cannot be used.
std::vector<kernel::DeviceInfo> list_devices();

// The first usable GPU, or else the CPU.
std::string automatic_device(const std::vector<kernel::DeviceInfo>& devices);

// automatic_device of this machine.
std::string find_automatic_device();

// Throws BadInput unless `name` is auto, cpu, opencl[:N] or cuda[:N].
void validate_device_name(const std::string& name);

// The source of the OpenCL kernels, as one text.
std::string join_kernel_source(const std::optional<Path>& kernel_dir);

// `kernel_dir` replaces the embedded kernels/ folder, for OpenCL. Throws DeviceFailure if a
// device is missing.
kernel::Devices open_devices(const std::vector<std::string>& names, kernel::Isa isa,
                             const std::optional<Path>& kernel_dir = {});

// The devices that planning has fixed for a job.
struct DeviceChoice {
  std::vector<std::string> names;
  std::optional<Path> kernel_dir;
  std::string identity;  // for the cache key
  // True for a farm job: the workers' models and drivers are unknown when the job is planned.
  bool is_by_kind = false;

  // Pins the models and drivers of devices on this machine.
  static DeviceChoice of(const kernel::Devices& devices, const std::optional<Path>& kernel_dir);
  static DeviceChoice by_kind(const std::vector<std::string>& names);

  // The device names joined, such as cpu+opencl:0.
  std::string label() const;

  bool mixes_unlike_devices() const;

  // Whether it has any device but the CPU.
  bool has_gpu() const;

  // Throws DeviceFailure if this machine does not have the planned devices.
  kernel::Devices open(kernel::Isa isa) const;
};

}  // namespace vbake
