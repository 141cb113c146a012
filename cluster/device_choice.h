#pragma once

#include "cluster/run_options.h"
#include "kernels/device.h"

namespace vbake {

// The devices that planning has fixed for a job.
struct DeviceChoice {
  std::vector<std::string> names;
  std::optional<Path> kernel_dir;
  std::string label;        // several are joined by +
  std::string identity;     // for the keys
  bool is_by_kind = false;  // a farm's models and drivers are not known where it is planned

  bool mixes_unlike_devices() const { return identity.find(" + ") != std::string::npos; }

  // Throws std::runtime_error if this machine cannot comply.
  kernel::Devices open(kernel::Isa isa) const;
};

DeviceChoice choose_devices(const RunOptions& options);

}  // namespace vbake
