#include "commands/bake_scene.h"

#include "bake/parallel.h"
#include "cluster/coordinator.h"
#include "commands/bake_workload.h"
#include "io/bad_input.h"
#include "io/notes.h"

namespace vbake {
namespace {

std::vector<std::string> paths_of(const KernelScene& scene, const std::vector<uint32_t>& parts) {
  std::vector<std::string> paths;
  paths.reserve(parts.size());
  for (const uint32_t part : parts) paths.push_back(scene.part_paths.at(part));
  return paths;
}

}  // namespace

Bake bake_scene(const Scene& scene, const Settings& settings, const RunOptions& options) {
  validate(options);
  if (options.hands_over()) reject("only a bake of a file can be detached or planned");
  if (options.threads > 0) set_thread_count(static_cast<int>(options.threads));
  const PreparedScene prepared = prepare_bake(scene, settings);
  const WorkFolders folders(options);
  BakeWorkload workload(prepared, settings, folders, options, {});
  Execution execution = execute(workload, folders, options);
  Bake bake = make_bake(prepared.lit, std::move(workload.result()), workload.devices(),
                        options.chosen_isa(), std::move(execution));
  bake.notes.insert(bake.notes.begin(), prepared.lit.notes.begin(), prepared.lit.notes.end());
  return bake;
}

Bake make_bake(const KernelScene& scene, Consolidated result, const DeviceChoice& devices,
               kernel::Isa isa, Execution execution) {
  Bake bake{
      std::move(result.data), std::move(result.noise), std::move(execution), devices, isa, {}};
  if (devices.mixes_unlike_devices())
    bake.notes.emplace_back(
        "unlike devices share the work, so the last bits may differ from run to run");
  add_note(bake.notes,
           "see-through layers that hug a surface cast no shadow, unless a rule sets casts",
           paths_of(scene, result.decal_parts));
  add_note(bake.notes,
           "parts that can be seen bake nearly black; if they are behind glass, try --glass clear",
           paths_of(scene, result.dark_parts));
  return bake;
}

}  // namespace vbake
