#pragma once

#include "bake/result/result_file.h"
#include "cluster/stopwatch.h"
#include "cluster/trace_file.h"
#include "commands/bake_workload.h"
#include "commands/update.h"

namespace vbake {

struct BakeReport {
  size_t vertices = 0;
  size_t triangles = 0;
  size_t parts = 0;
  double seconds = 0;
  std::string device;
  Execution execution;  // `execution.times` includes loading and writing
  std::vector<std::string> notes;
  std::optional<Bounds> ground_shadow;  // the rectangle that the ground shadow covers
  size_t new_vertices = 0;              // how many of `vertices` a refinement has added
  CriticalPath critical_path;           // empty unless a trace was asked for
  std::optional<UpdateReport> update;
  std::shared_ptr<const Result> result;  // if the request asks for it
};

// Checks the request, then loads, bakes and writes. No output is replaced until all are complete.
// A bake that is detached or planned leaves the writing to its last task.
BakeReport bake_file(const BakeRequest& request);

// Bakes a scene that is in memory, and returns the outputs. Throws BadInput, or another
// std::exception where the machine fails.
Bake bake_scene(const Scene& scene, Settings settings, const RunOptions& options = {});

// bake_file in two steps, so that a batch can load an asset before deciding whether to shard it.
class LoadedBake {
 public:
  explicit LoadedBake(BakeRequest request);

  double estimate_core_seconds() const;

  BakeReport bake(const RunOptions& asked);

  // Leaves the bake in the work folder as a job whose last task writes the outputs.
  BakeReport leave_as_job(const RunOptions& options);

 private:
  void add_notes(const std::vector<std::string>& notes);
  void count_mesh();
  std::optional<Bake> update(const RunOptions& options);
  RunOptions refine(const RunOptions& options, bool is_handed_over);
  Workload plan_with_write_task(const JobPaths& paths, const RunOptions& options);

  Stopwatch stopwatch_;
  Recording recording_;
  BakeRequest request_;
  EarlyDevices early_devices_;
  BakeReport report_;
  Asset asset_;
  PreparedScene scene_;
  bool are_samples_given_ = false;
  Path refinement_file_;
  Execution before_;  // the loading, and any comparison or refinement
};

}  // namespace vbake
