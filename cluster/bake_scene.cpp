#include "cluster/bake_scene.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/devices.h"
#include "bake/parallel.h"
#include "bake/passes.h"
#include "io/bad_input.h"
#include "io/notes.h"

namespace vbake {
namespace {

constexpr uint32_t kMaxShards = 9999;  // file names have four digits
constexpr uint32_t kMaxThreads = 1024;

std::vector<std::string> paths_of(const KernelScene& scene, const std::vector<uint32_t>& parts) {
  std::vector<std::string> paths;
  paths.reserve(parts.size());
  for (const uint32_t part : parts) paths.push_back(scene.part_paths.at(part));
  return paths;
}

void require_work_folder(const Path& work) {
  std::error_code problem;
  std::filesystem::create_directories(work, problem);
  if (problem) reject("{}: cannot be the work folder: {}", work.string(), problem.message());
  require_writable(work / "pass files");
}

}  // namespace

void validate(const RunOptions& options) {
  std::ranges::for_each(options.devices, validate_device_name);
  if (options.shards < 1 || options.shards > kMaxShards) {
    reject("--shards must be from 1 to {}, not {}", kMaxShards, options.shards);
  }
  if (options.threads > kMaxThreads)
    reject("--threads must be from 0 to {}, not {}", kMaxThreads, options.threads);
}

Bake bake_scene(const Scene& scene, const Settings& settings, const RunOptions& options) {
  const KernelScene prepared = prepare_scene(scene, settings);
  Bake bake = bake_scene(prepared, settings, options);
  bake.notes.insert(bake.notes.begin(), prepared.notes.begin(), prepared.notes.end());
  return bake;
}

Bake bake_scene(const KernelScene& scene, const Settings& settings, const RunOptions& options) {
  validate(options);
  if (options.threads > 0) set_thread_count(static_cast<int>(options.threads));
  std::optional<TemporaryFolder> temporary;
  if (options.work) require_work_folder(*options.work);
  const Path work = options.work ? *options.work : temporary.emplace().path();

  Bake bake;
  const kernel::Devices devices = open_devices(options.devices, options.isa, options.kernel_dir);
  std::vector<std::string> names;
  std::set<std::string> identities;
  for (const auto& device : devices) {
    names.push_back(device->name());
    identities.insert(device->identity());
  }
  bake.device = fmt::format("{}", fmt::join(names, "+"));
  bake.device_identity = fmt::format("{}", fmt::join(identities, " + "));
  if (identities.size() > 1)
    bake.notes.emplace_back(
        "unlike devices share the work, so the last bits may differ from run to run");

  const Job job{settings,          options.isa,         work,
                options.shards,    digest_scene(scene), scene.constants,
                scene.group_names, bake.device_identity};
  const std::vector<Stage> planned = plan_stages(job);
  const std::vector<Stage> missing = keep_missing(job, planned);
  bake.execution = run_inline(scene, job, devices, missing, options.progress);
  bake.tasks_run = count_tasks(missing);
  bake.tasks_reused = count_tasks(planned) - bake.tasks_run;
  Consolidated result = read_consolidated(job);
  bake.data = std::move(result.data);
  add_note(bake.notes,
           "see-through layers that hug a surface cast no shadow, unless a rule sets casts",
           paths_of(scene, result.hugging_parts));
  add_note(bake.notes,
           "parts that can be seen bake nearly black; if they are behind glass, try --glass clear",
           paths_of(scene, result.dark_parts));
  return bake;
}

}  // namespace vbake
