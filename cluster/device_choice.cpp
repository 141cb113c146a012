#include "cluster/device_choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bake/passes/devices.h"

namespace vbake {
namespace {

std::string identity_of(const kernel::Devices& devices) {
  std::set<std::string> identities;
  for (const auto& device : devices) identities.insert(device->identity());
  return fmt::format("{}", fmt::join(identities, " + "));
}

}  // namespace

kernel::Devices DeviceChoice::open(kernel::Isa isa) const {
  kernel::Devices devices = open_devices(names, isa, kernel_dir);
  if (!is_by_kind && identity_of(devices) != identity)
    throw std::runtime_error(
        fmt::format("the job was planned for {}, and here is {}", identity, identity_of(devices)));
  return devices;
}

DeviceChoice choose_devices(const RunOptions& options) {
  DeviceChoice choice{options.chosen_devices(), {}, "", "", options.is_for_farm()};
  if (choice.is_by_kind) {
    std::set<std::string> kinds;
    for (const std::string& name : choice.names) kinds.insert(name.substr(0, name.find(':')));
    choice.identity = fmt::format("{}", fmt::join(kinds, " + "));
  } else {
    const kernel::Devices devices =
        open_devices(choice.names, options.chosen_isa(), options.kernel_dir);
    choice.names.clear();
    for (const auto& device : devices) choice.names.push_back(device->name());
    choice.identity = identity_of(devices);
    if (options.kernel_dir) choice.kernel_dir = std::filesystem::absolute(*options.kernel_dir);
  }
  choice.label = fmt::format("{}", fmt::join(choice.names, "+"));
  return choice;
}

}  // namespace vbake
