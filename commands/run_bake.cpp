#include "commands/run_bake.h"

#include "cluster/coordinator.h"

namespace vbake {
namespace {

Bake run_passes(BakeSpec spec, const PreparedScene& scene, ChosenDevices devices,
                RunOptions options) {
  spec.settle_devices(devices.choice);
  if (devices.allows_one_process) options.jobs = 1;
  Bake bake;
  Workload workload = make_bake_workload(spec, scene, std::move(devices.opened));
  workload.collect = [&] { bake = read_bake(spec, scene.traced); };
  Execution execution = execute(workload, spec.job.paths.work, options);
  std::ranges::move(execution.describe_faults(), std::back_inserter(bake.notes));
  bake.execution = std::move(execution);
  bake.notes.insert(bake.notes.begin(), devices.notes.begin(), devices.notes.end());
  return bake;
}

}  // namespace

Bake run_bake(const Path& subject, const PreparedScene& scene, const Settings& settings,
              const RunOptions& options, EarlyDevices early) {
  const WorkFolders folders(options);
  const BakeSpec spec = plan_bake(subject, scene, settings, folders.paths(), options);
  ChosenDevices devices = choose_devices(spec.job, scene.traced, options, std::move(early));
  const bool may_fall_back = devices.may_fall_back;
  try {
    return run_passes(spec, scene, std::move(devices), options);
  } catch (const kernel::DeviceFailure& failure) {
    if (!may_fall_back) throw;
    return run_passes(spec, scene, fall_back_to_cpu(spec.job, scene.traced, options, failure),
                      options);
  }
}

RunOptions with_progress_within(RunOptions options, double start, double end) {
  if (!options.progress) return options;
  options.progress = [start, end, whole = options.progress](const std::string& pass, double done) {
    whole(pass, start + done * (end - start));
  };
  return options;
}

}  // namespace vbake
