#include "cluster/bake_scene.h"

#include "bake/parallel.h"
#include "bake/passes.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr uint32_t kMaxShards = 9999;  // file names have four digits
constexpr uint32_t kMaxThreads = 1024;

void require_work_folder(const Path& work) {
  std::error_code problem;
  std::filesystem::create_directories(work, problem);
  if (problem) reject("{}: cannot be the work folder: {}", work.string(), problem.message());
  require_writable(work / "pass files");
}

}  // namespace

void validate(const RunOptions& options) {
  if (options.shards < 1 || options.shards > kMaxShards) {
    reject("--shards must be from 1 to {}, not {}", kMaxShards, options.shards);
  }
  if (options.threads > kMaxThreads)
    reject("--threads must be from 0 to {}, not {}", kMaxThreads, options.threads);
}

Bake bake_scene(const Scene& scene, const Settings& settings, const RunOptions& options) {
  validate(settings);
  validate(options);
  if (measure_bounds(scene).diagonal() == 0) reject("the scene has no triangles with an area");
  if (options.threads > 0) set_thread_count(static_cast<int>(options.threads));
  std::optional<TemporaryFolder> temporary;
  if (options.work) require_work_folder(*options.work);
  const Path work = options.work ? *options.work : temporary.emplace().path();

  const Job job{settings, options.isa, work, options.shards, digest_scene(scene)};
  const std::vector<Stage> planned = plan_stages(job);
  const std::vector<Stage> missing = keep_missing(job, planned);
  Bake bake;
  bake.execution = run_inline(scene, job, missing, options.progress);
  bake.tasks_run = count_tasks(missing);
  bake.tasks_reused = count_tasks(planned) - bake.tasks_run;
  bake.data = read_consolidated(job);
  return bake;
}

}  // namespace vbake
