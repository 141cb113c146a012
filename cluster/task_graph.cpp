#include "cluster/task_graph.h"

#include "bake/pass_file.h"

namespace vbake {
namespace {

// In units of tracing one sample from every site.
double estimate_cost(const Job& job, Pass pass) {
  if (pass.kind == PassKind::kTrace) return job.settings.samples + 1;
  return pass.kind == PassKind::kBounce ? 0.5 + job.settings.samples / 100.0 : 3;
}

}  // namespace

std::vector<Stage> plan_stages(const Job& job) {
  std::vector<Pass> passes{{PassKind::kSetup}, {PassKind::kTrace}};
  for (uint32_t bounce = 1; bounce <= job.settings.traced_bounces(); ++bounce)
    passes.push_back({PassKind::kBounce, bounce});
  passes.push_back({PassKind::kConsolidate});

  std::vector<Stage> stages;
  for (const Pass pass : passes) {
    const uint32_t shards = job.shards_of(pass);
    Stage& stage = stages.emplace_back();
    for (uint32_t shard = 0; shard < shards; ++shard)
      stage.push_back({pass, shard, estimate_cost(job, pass) / shards});
  }
  return stages;
}

std::vector<Stage> keep_missing(const Job& job, std::vector<Stage> stages) {
  const auto is_done = [&](const Task& task) {
    return is_whole_pass_file(job.file_of(task.pass, task.shard));
  };
  if (is_done(stages.back().back())) return {};
  for (Stage& stage : stages) std::erase_if(stage, is_done);
  std::erase_if(stages, [](const Stage& stage) { return stage.empty(); });
  return stages;
}

size_t count_tasks(const std::vector<Stage>& stages) {
  size_t count = 0;
  for (const Stage& stage : stages) count += stage.size();
  return count;
}

}  // namespace vbake
