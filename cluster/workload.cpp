#include "cluster/workload.h"

#include <algorithm>

#include "bake/version.h"
#include "io/temporary.h"

namespace vbake {

Workload::Workload(JobSpec job_spec, Path user_file, const Path& work)
    : spec(std::move(job_spec)), subject(std::move(user_file)), folder(JobFolder::of(spec, work)) {}

void Workload::create_folder() const {
  Manifest manifest{std::string(version()), CacheKey::of_method().entries(), spec.kind, subject};
  const auto note_folder = [&](const Path& file) {
    Path relative = file.lexically_relative(folder.work());
    manifest.folders.insert(relative.parent_path());
    return relative;
  };
  for (const Stage& stage : stages) {
    std::ranges::for_each(stage.inputs, note_folder);
    for (const Task& task : stage.tasks) {
      manifest.tasks.push_back({task.name, task.pass, note_folder(task.output)});
      if (stage.is_result) manifest.results.push_back(manifest.tasks.back().output);
    }
  }
  folder.create(spec, manifest);
}

void Workload::remove_abandoned_files() const {
  std::set<Path> folders{folder.path()};
  for (const Stage& stage : stages) {
    for (const Path& input : stage.inputs) folders.insert(input.parent_path());
    folders.insert(stage.tasks.front().output.parent_path());
  }
  std::ranges::for_each(folders, remove_abandoned);
}

}  // namespace vbake
