#include "bake/passes/devices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include "io/bad_input.h"
#include "io/hash.h"
#include "kernels/bvh/scene_bvh.h"
#include "kernels/gpu/embedded.h"
#include "kernels/gpu/gpu_device.h"

namespace vbake {
namespace {

using kernel::DeviceInfo;

constexpr const char* kIdentitySeparator = " + ";

// Not every OpenCL compiler can be handed headers, so #includes are expanded here.
void expand_includes(const std::string& name, const std::optional<Path>& folder,
                     std::set<std::string>& joined, std::string& text) {
  if (!joined.insert(name).second) return;
  std::istringstream lines(
      std::string(folder ? as_text(read_file(*folder / name)) : kernel::embedded_file(name)));
  const std::string_view include = "#include \"kernels/";
  text += fmt::format("#line 1 \"{}\"\n", name);
  size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (!line.starts_with(include)) {
      text += line + '\n';
      continue;
    }
    expand_includes(line.substr(include.size(), line.rfind('"') - include.size()), folder, joined,
                    text);
    text += fmt::format("#line {} \"{}\"\n", number + 1, name);
  }
}

// A name with no number, such as "cuda", means that kind's first usable GPU, or else its first
// device.
DeviceInfo find_device(const std::string& name) {
  const auto devices =
      name.starts_with("cuda") ? kernel::list_cuda_devices() : kernel::list_opencl_devices();
  const bool numbered = name.find(':') != std::string::npos;
  auto found = std::ranges::find_if(devices, [&](const DeviceInfo& d) {
    return numbered ? d.name == name : d.is_gpu && d.problem.empty();
  });
  if (found == devices.end() && (!numbered || devices[0].model.empty())) found = devices.begin();
  const std::string problem = found == devices.end() ? "there is no such device" : found->problem;
  if (!problem.empty())
    throw kernel::DeviceFailure(
        fmt::format("--device {}: {} (see `vbake devices`)", name, problem));
  return *found;
}

std::shared_ptr<kernel::Device> open_gpu(const std::string& name,
                                         const std::optional<Path>& kernel_dir) {
  const DeviceInfo info = find_device(name);
  const size_t index = std::stoul(info.name.substr(info.name.find(':') + 1));
  if (name.starts_with("cuda"))
    return std::make_shared<kernel::GpuDevice>(
        info, Digest().add(kernel::embedded_file("entries.fatbin")).hex(),
        [index] { return kernel::open_cuda(index); });
  const std::string source = join_kernel_source(kernel_dir);
  return std::make_shared<kernel::GpuDevice>(info, Digest().add(source).hex(),
                                             [=] { return kernel::open_opencl(index, source); });
}

std::string identity_of(const kernel::Devices& devices) {
  std::set<std::string> identities;
  for (const auto& device : devices) identities.insert(device->identity());
  return fmt::format("{}", fmt::join(identities, kIdentitySeparator));
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices(1);
  devices[0].name = "cpu";
  devices[0].model = fmt::format("{} threads, {}", std::thread::hardware_concurrency(),
                                 kernel::name_of(kernel::best_isa()));
  devices[0].driver = "Embree " + kernel::embree_version();
  for (const auto& kind : {kernel::list_cuda_devices(), kernel::list_opencl_devices()})
    devices.insert(devices.end(), kind.begin(), kind.end());
  return devices;
}

std::string automatic_device(const std::vector<DeviceInfo>& devices) {
  const auto gpu = std::ranges::find_if(
      devices, [](const DeviceInfo& d) { return d.is_gpu && d.problem.empty(); });
  return gpu != devices.end() ? gpu->name : "cpu";
}

// OpenCL's drivers are slow to load, and are not needed if CUDA has a GPU.
std::string find_automatic_device() {
  const std::string name = automatic_device(kernel::list_cuda_devices());
  return name != "cpu" ? name : automatic_device(kernel::list_opencl_devices());
}

void validate_device_name(const std::string& name) {
  const size_t colon = name.find(':');
  const std::string kind = name.substr(0, colon);
  const bool well_numbered = colon == std::string::npos ||
                             (colon + 1 < name.size() &&
                              name.find_first_not_of("0123456789", colon + 1) == std::string::npos);
  if (name == "auto" || name == "cpu" || ((kind == "opencl" || kind == "cuda") && well_numbered))
    return;
  reject("--device: '{}' is not one of auto, cpu, opencl[:N], cuda[:N]", name);
}

std::string join_kernel_source(const std::optional<Path>& kernel_dir) {
  std::set<std::string> joined;
  std::string source;
  expand_includes("gpu/entries.cl", kernel_dir, joined, source);
  return source;
}

kernel::Devices open_devices(const std::vector<std::string>& names, kernel::Isa isa,
                             const std::optional<Path>& kernel_dir) {
  std::map<std::string, std::shared_ptr<kernel::Device>> by_name;
  for (std::string name : names) {
    validate_device_name(name);
    if (name == "auto") name = find_automatic_device();
    const auto device = name == "cpu" ? kernel::make_cpu_device(isa) : open_gpu(name, kernel_dir);
    by_name[device->name()] = device;
  }
  if (kernel_dir && !by_name.rbegin()->first.starts_with("opencl"))
    reject("--kernel-dir needs --device opencl");
  kernel::Devices devices;
  for (const auto& [name, device] : by_name) devices.push_back(device);
  return devices;
}

DeviceChoice DeviceChoice::of(const kernel::Devices& devices,
                              const std::optional<Path>& kernel_dir) {
  DeviceChoice choice;
  for (const auto& device : devices) choice.names.push_back(device->name());
  if (kernel_dir) choice.kernel_dir = std::filesystem::absolute(*kernel_dir);
  choice.identity = identity_of(devices);
  return choice;
}

DeviceChoice DeviceChoice::by_kind(const std::vector<std::string>& names) {
  std::set<std::string> kinds;
  for (const std::string& name : names) kinds.insert(name.substr(0, name.find(':')));
  return {names, {}, fmt::format("{}", fmt::join(kinds, kIdentitySeparator)), true};
}

std::string DeviceChoice::label() const { return fmt::format("{}", fmt::join(names, "+")); }

bool DeviceChoice::mixes_unlike_devices() const {
  return identity.find(kIdentitySeparator) != std::string::npos;
}

bool DeviceChoice::has_gpu() const {
  return std::ranges::any_of(names, [](const std::string& name) { return name != "cpu"; });
}

kernel::Devices DeviceChoice::open(kernel::Isa isa) const {
  kernel::Devices devices = open_devices(names, isa, kernel_dir);
  if (!is_by_kind && identity_of(devices) != identity)
    throw kernel::DeviceFailure(
        fmt::format("the job was planned for {}, and here is {}", identity, identity_of(devices)));
  return devices;
}

}  // namespace vbake
