#include "cluster/pass_stages.h"

#include "bake/cull/cull_passes.h"
#include "bake/setup/sites.h"

namespace vbake {
namespace {

constexpr double kSamplesPerCoreSecond = 2e6;
constexpr size_t kLeastTrianglesPerShard = 256;

// Spatial splits cost as much to build as they save on about this many paths for each triangle.
constexpr double kPathsForSplits = 250;

double count_paths(const KernelScene& scene, const Settings& settings) {
  return static_cast<double>(scene.mesh.vertex_surfaces.size()) * settings.samples.value();
}

struct BakeShards {
  uint32_t count;
  uint32_t rounds;
};

// A shard is whole blocks.
BakeShards choose_bake_shards(const KernelScene& scene, const Settings& settings,
                              const RunOptions& options) {
  const double seconds = estimate_core_seconds(scene, settings);
  const uint32_t rounds = options.chosen_shard_rounds(seconds);
  const uint32_t wanted = options.chosen_shards(seconds);
  const uint32_t most =
      count_blocks(scene.mesh, settings.fit, scene.constants.bounces > 0, wanted * rounds);
  if (most == wanted * rounds) return {most, rounds};
  return {std::clamp(most, 1U, wanted), 1};
}

// An island is not cut, so the largest bounds what more shards can gain.
uint32_t choose_consolidate_shards(const Mesh& mesh, uint32_t shards, const RunOptions& options) {
  const uint32_t most = std::min({options.chosen_consolidate_shards(mesh.vertex_surfaces.size()),
                                  shards, kMaxConsolidateShards});
  if (most <= 1) return 1;
  return std::min(most, static_cast<uint32_t>(std::lround(1 / share_of_largest_island(mesh))));
}

// A pass's rough cost, in units of tracing one sample from every site.
double estimate_cost(const BakeJob& job, Pass pass) {
  if (pass.kind == PassKind::kTrace) return job.settings.samples.value() + 1;
  return pass.kind == PassKind::kBounce ? 0.5 + job.settings.samples.value() / 100.0 : 3;
}

}  // namespace

double estimate_core_seconds(const KernelScene& scene, const Settings& settings) {
  return count_paths(scene, settings) / kSamplesPerCoreSecond;
}

BakeJob plan_bake_job(const KernelScene& scene, const Settings& settings, const JobPaths& paths,
                      const RunOptions& options) {
  const BakeShards shards = choose_bake_shards(scene, settings, options);
  return {.settings = settings,
          .isa = options.chosen_isa(),
          .devices = {},
          .paths = paths,
          .shards = shards.count,
          .shard_rounds = shards.rounds,
          .consolidate_shards = choose_consolidate_shards(scene.mesh, shards.count, options),
          .scene = digest_scene(scene),
          .constants = scene.constants,
          .group_names = scene.group_names,
          .do_splits_pay = count_paths(scene, settings) >
                           kPathsForSplits * static_cast<double>(scene.mesh.triangles.size())};
}

CullJob plan_cull_job(const CullScene& scene, const Settings& settings, const JobPaths& paths,
                      const RunOptions& options, RayVisibility wanted) {
  // A rough estimate for choosing the shard count, at 0.3 microseconds a ray.
  const auto triangles = static_cast<double>(scene.triangles.size());
  const double rays_per_view = 0.02 * triangles + (wanted.vertices ? triangles / 2 : 0) +
                               (wanted.triangles && !scene.orbits ? 2e6 + 3 * triangles : 0);
  const double rays = rays_per_view * static_cast<double>(scene.views.size()) +
                      (wanted.triangles && scene.orbits ? 400 * triangles : 0);
  // Shards share out the views and, in an orbit, the triangles.
  const size_t most_shards = std::max(
      scene.views.size(),
      wanted.triangles && scene.orbits ? scene.triangles.size() / kLeastTrianglesPerShard : 0);
  return {.settings = settings,
          .isa = options.chosen_isa(),
          .paths = paths,
          .shards = static_cast<uint32_t>(
              std::clamp<size_t>(most_shards, 1, options.chosen_shards(rays * 3e-7))),
          .scene = digest_cull_scene(scene),
          .wanted = wanted,
          .orbits = scene.orbits};
}

Stages make_bake_stages(const BakeJob& job, const KernelScene* scene, kernel::Devices opened) {
  const auto passes = std::make_shared<BakePasses>(job, scene, std::move(opened));
  Stages stages;
  for (const Pass pass : job.passes()) {
    Stage stage{pass.name()};
    stage.run = [passes, pass](const Task& task, const TaskProgress& progress) {
      return passes->run(pass, task.shard, progress);
    };
    stage.add_tasks(job.shards_of(pass), job.file_of(pass).parent_path());
    stage.key = job.key_of(pass);
    stage.task_cost = estimate_cost(job, pass) / job.shards_of(pass);
    stage.uses_device = job.uses_device(pass);
    stage.is_result = pass.kind == PassKind::kConsolidate;
    if (pass.kind == PassKind::kSetup) {
      stage.inputs = {job.scene_file()};
      stage.publish = [passes] { passes->publish_scene(); };
    }
    // A pass reads all files of the passes before it.
    for (const Stage& before : stages)
      std::ranges::copy(before.outputs(), std::back_inserter(stage.inputs));
    stages.push_back(std::move(stage));
  }
  return stages;
}

Stages make_cull_stages(const CullJob& job, const CullScene* scene) {
  const auto passes = std::make_shared<CullPasses>(job, scene);
  Stage cull{kCullPass};
  cull.run = [passes](const Task& task, const TaskProgress& progress) {
    return TaskCounts{passes->run_cull(task.shard, progress)};
  };
  cull.publish = [passes] { passes->publish_scene(); };
  cull.add_tasks(job.shards, job.file_of_shard(0).parent_path());
  cull.inputs = {job.scene_file()};
  cull.key = job.key_of(kCullPass);
  cull.task_cost = 20.0 / job.shards;

  Stage collate{kCollatePass};
  collate.run = [passes](const Task& /*task*/, const TaskProgress& /*progress*/) {
    passes->run_collate();
    return TaskCounts();
  };
  collate.add_tasks(1, job.result_file().parent_path());
  collate.inputs = cull.outputs();
  collate.key = job.key_of(kCollatePass);
  collate.is_result = true;
  return {cull, collate};
}

}  // namespace vbake
