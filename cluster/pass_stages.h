#pragma once

#include "bake/cull/cull_passes.h"
#include "cluster/run_options.h"
#include "cluster/task_graph.h"

namespace vbake {

CullJob plan_cull(const CullScene& scene, const CullSettings& settings, const WorkFolders& folders,
                  const RunOptions& options, RayVisibility wanted);

// Cull and collate as stages of a job: of `vbake cull`, or of a bake that wants visibility.
class CullStages {
 public:
  // Without a scene, which must outlive it, that is read from the work folder.
  CullStages(CullJob job, const CullScene* scene) : job_(std::move(job)), scene_(scene) {}
  CullStages(const CullStages&) = delete;
  CullStages& operator=(const CullStages&) = delete;

  void add_to(Stages& stages) const;
  void publish(const Stages& missing) const;
  static bool has(const Task& task) { return task.pass == kCullPass || task.pass == kCollatePass; }
  uint64_t run(const Task& task, const TaskProgress& progress);
  Culled read_result() const { return read_culled(job_.result_file()); }

 private:
  CullJob job_;
  const CullScene* scene_;
  std::unique_ptr<CullScene> read_scene_;
  std::unique_ptr<CullPass> pass_;
};

}  // namespace vbake
