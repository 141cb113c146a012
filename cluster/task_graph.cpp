#include "cluster/task_graph.h"

#include "bake/passes/pass_file.h"

namespace vbake {

void Stage::add_tasks(uint32_t shards, const Path& folder) {
  for (uint32_t shard = 0; shard < shards; ++shard)
    tasks.push_back(
        {shard_name(pass, shard, shards), pass, shard, shard_file(folder, pass, shard, shards)});
}

std::vector<Path> Stage::outputs() const {
  std::vector<Path> files;
  files.reserve(tasks.size());
  for (const Task& task : tasks) files.push_back(task.output);
  return files;
}

Stages keep_missing(const Stages& stages, std::set<std::string>& faults) {
  Stages missing;
  bool needed = true;
  for (size_t s = stages.size(); s-- > 0;) {
    if (!needed && !stages[s].is_result) continue;
    Stage stage = stages[s];
    std::erase_if(stage.tasks, [&](const Task& task) {
      const std::optional<std::string> fault = find_fault(task.output);
      if (fault && is_present(task.output)) faults.insert(*fault);
      return !fault;
    });
    if (stage.is_result) needed = !stage.tasks.empty();
    if (!stage.tasks.empty()) missing.insert(missing.begin(), std::move(stage));
  }
  return missing;
}

size_t count_tasks(const Stages& stages) {
  size_t count = 0;
  for (const Stage& stage : stages) count += stage.tasks.size();
  return count;
}

void publish_inputs(const Stages& stages) {
  for (const Stage& stage : stages) {
    if (stage.publish) stage.publish();
  }
}

}  // namespace vbake
