#pragma once

#include "bake/passes/devices.h"

namespace vbake {

// What `vbake devices --test` finds of a usable device.
struct DeviceVerdict {
  std::string failure;  // empty if it passed; the CPU is what the others are compared with
  double rays_per_second = 0;
};

DeviceVerdict judge_device(const std::string& name);

}  // namespace vbake
