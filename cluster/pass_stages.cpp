#include "cluster/pass_stages.h"

namespace vbake {

CullJob plan_cull(const CullScene& scene, const CullSettings& settings, const WorkFolders& folders,
                  const RunOptions& options, RayVisibility wanted) {
  // A rough guess, for choosing shards, in which a ray takes 0.3 microseconds.
  const auto triangles = static_cast<double>(scene.triangles.size());
  const double rays_a_view = 0.02 * triangles + (wanted.vertices ? triangles / 2 : 0) +
                             (wanted.triangles && !scene.orbits ? 2e6 + 3 * triangles : 0);
  const double rays = rays_a_view * static_cast<double>(scene.views.size()) +
                      (wanted.triangles && scene.orbits ? 400 * triangles : 0);
  return {settings,
          options.chosen_isa(),
          folders.work(),
          folders.scratch(),
          options.chosen_shards(rays * 3e-7),
          digest_cull_scene(scene),
          wanted,
          scene.orbits};
}

void CullStages::add_to(Stages& stages) const {
  Stage cull{kCullPass};
  cull.add_tasks(job_.shards, job_.shard_file(0).parent_path());
  cull.inputs = {job_.scene_file()};
  cull.ingredients = job_.ingredients_of(kCullPass);
  cull.task_cost = 20.0 / job_.shards;
  Stage collate{kCollatePass};
  collate.add_tasks(1, job_.result_file().parent_path());
  collate.inputs = cull.outputs();
  collate.ingredients = job_.ingredients_of(kCollatePass);
  collate.is_result = true;
  stages.insert(stages.end(), {cull, collate});
}

void CullStages::publish(const Stages& missing) const {
  if (scene_ == nullptr || std::ranges::count(missing, kCullPass, &Stage::pass) == 0) return;
  if (!is_whole_pass_file(job_.scene_file())) write_cull_scene(job_.scene_file(), *scene_);
}

uint64_t CullStages::run(const Task& task, const TaskProgress& progress) {
  // A pass that has thrown may hold half of a shard's findings, so only one that ends is kept.
  std::unique_ptr<CullPass> pass = std::move(pass_);
  if (task.pass == kCollatePass) {
    run_collate(job_);
    return 0;
  }
  kernel::require_isa(job_.isa);
  if (scene_ == nullptr && !read_scene_)
    read_scene_ = std::make_unique<CullScene>(read_cull_scene(job_.scene_file()));
  if (!pass) pass = std::make_unique<CullPass>(job_, scene_ != nullptr ? *scene_ : *read_scene_);
  const uint64_t rays = pass->run(task.shard, progress);
  pass_ = std::move(pass);
  return rays;
}

}  // namespace vbake
