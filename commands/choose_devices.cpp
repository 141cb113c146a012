#include "commands/choose_devices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/parallel.h"
#include "bake/passes/consolidated.h"
#include "bake/passes/device_trial.h"
#include "bake/passes/pass_file.h"
#include "bake/settings/outputs.h"
#include "io/heartbeat.h"
#include "io/json_text.h"
#include "kernels/gpu/gpu_device.h"

namespace vbake {
namespace {

using Names = std::vector<std::string>;

// A result's cache key names its devices' models and drivers, which only the drivers can tell. So
// the work folder remembers what each --device has come to, the latest first.
class PastChoices {
 public:
  PastChoices(const BakeJob& job, const RunOptions& options) : kernel_dir_(options.kernel_dir) {
    CacheKey key = CacheKey::of_method();
    key.set("--device", fmt::format("{}", fmt::join(options.chosen_devices(), ",")));
    if (kernel_dir_) key.set_digest("--kernel-dir", Digest().add(join_kernel_source(kernel_dir_)));
    if (!options.work || options.chosen_devices() == Names{"cpu"}) return;
    file_ = job.paths.work / key.hex() / "latest.json";
    choices_ = read_json_as<Choices>(*file_).value_or(Choices());
  }

  std::optional<DeviceChoice> find_finished(BakeJob job) const {
    for (const auto& [names, identity] : choices_) {
      job.devices = {names, kernel_dir_, identity};
      const std::vector<Path> files = find_result_files(job);
      if (files.empty() || !std::ranges::all_of(files, is_intact_pass_file)) continue;
      touch(file_->parent_path());
      return job.devices;
    }
    return {};
  }

  void remember(const DeviceChoice& choice) {
    const std::pair latest(choice.names, choice.identity);
    if (!file_ || (!choices_.empty() && choices_.front() == latest)) return;
    std::erase(choices_, latest);
    choices_.insert(choices_.begin(), latest);
    try {
      create_folders(file_->parent_path());
      save_file(*file_, to_text(nlohmann::json(choices_)));
    } catch (const std::runtime_error&) {
      // No job leases this folder, so `gc` may have removed it. The next bake then asks the driver.
    }
  }

 private:
  using Choices = std::vector<std::pair<Names, std::string>>;

  std::optional<Path> kernel_dir_;
  std::optional<Path> file_;
  Choices choices_;
};

// Edited kernels are meant to differ from the CPU's, so they are not checked.
OpenedDevices open_and_check(const std::string& automatic, const Settings& settings,
                             const RunOptions& options) {
  Names names = options.chosen_devices();
  std::ranges::replace(names, std::string("auto"), automatic);
  OpenedDevices opened{automatic != "cpu"};
  try {
    opened.devices = open_devices(names, options.chosen_isa(), options.kernel_dir);
    if (!traced_outputs(settings).empty() && !options.kernel_dir)
      std::ranges::for_each(opened.devices, check_if_new_gpu);
  } catch (const kernel::DeviceFailure&) {
    opened.failure = std::current_exception();
  }
  return opened;
}

bool asks_for_auto(const RunOptions& options) {
  return std::ranges::count(options.chosen_devices(), "auto") > 0;
}

// Gives nothing if `auto` finds no GPU with CUDA.
std::optional<OpenedDevices> open_without_opencl(const Settings& settings,
                                                 const RunOptions& options) {
  set_thread_count(1);
  if (!asks_for_auto(options)) return open_and_check("cpu", settings, options);
  const std::string automatic = automatic_device(kernel::list_cuda_devices());
  if (automatic == "cpu") return {};
  return open_and_check(automatic, settings, options);
}

ChosenDevices settle(const OpenedDevices& opened, const BakeJob& job, const KernelScene& scene,
                     const RunOptions& options) {
  if (opened.failure) std::rethrow_exception(opened.failure);
  ChosenDevices chosen{DeviceChoice::of(opened.devices, options.kernel_dir)};
  for (const auto& device : opened.devices) {
    kernel::GpuDevice* gpu = device->as_gpu();
    if (gpu == nullptr || !gpu->info().is_gpu || job.passes().empty()) continue;
    kernel::GpuWorld::require_room(gpu->state().queue, scene.sized_world());
    if (!gpu->info().is_exclusive || options.executor != Executor::kLocal) continue;
    chosen.allows_one_process = true;
    chosen.notes.push_back(device->name() +
                           " is in exclusive compute mode, so the tasks run one at a time");
  }
  if (options.executor == Executor::kInline) chosen.opened = opened.devices;
  PastChoices(job, options).remember(chosen.choice);
  return chosen;
}

}  // namespace

// With a work folder, the result may turn out to be there already. OpenCL is left to the caller's
// thread, since some of its drivers change the environment while they start.
EarlyDevices open_devices_early(const Settings& settings, const RunOptions& options) {
  const Names names = options.chosen_devices();
  const auto is_opencl = [](const std::string& name) { return name.starts_with("opencl"); };
  if (options.work || options.is_for_farm() || names == Names{"cpu"} ||
      std::ranges::any_of(names, is_opencl))
    return {};
  return std::async(std::launch::async, open_without_opencl, settings, options);
}

ChosenDevices choose_devices(const BakeJob& job, const KernelScene& scene,
                             const RunOptions& options, EarlyDevices early) {
  if (options.is_for_farm()) return {DeviceChoice::by_kind(options.chosen_devices())};
  if (const auto finished = PastChoices(job, options).find_finished(job)) return {*finished};
  std::optional<OpenedDevices> opened = early.valid() ? early.get() : std::nullopt;
  if (!opened)
    opened = open_and_check(asks_for_auto(options) ? find_automatic_device() : "cpu", job.settings,
                            options);
  const bool may_fall_back = opened->has_automatic_gpu && !options.kernel_dir;
  try {
    ChosenDevices chosen = settle(*opened, job, scene, options);
    chosen.may_fall_back = may_fall_back;
    return chosen;
  } catch (const kernel::DeviceFailure& failure) {
    if (!may_fall_back) throw;
    return fall_back_to_cpu(job, scene, options, failure);
  }
}

ChosenDevices fall_back_to_cpu(const BakeJob& job, const KernelScene& scene,
                               const RunOptions& options, const kernel::DeviceFailure& failure) {
  ChosenDevices chosen = settle(open_and_check("cpu", job.settings, options), job, scene, options);
  chosen.notes.push_back(fmt::format("the CPU took the place of a GPU: {}", failure.what()));
  return chosen;
}

}  // namespace vbake
