// `vbake cull` as one call.
#pragma once

#include "bake/settings/settings.h"
#include "cluster/execution.h"
#include "cluster/run_options.h"
#include "cluster/trace_file.h"
#include "cluster/workload.h"

namespace vbake {

inline constexpr const char* kCullKind = "cull";

struct CullRequest {
  Path input;
  Settings settings;          // only the asset, rule and cull settings are used
  std::vector<Path> outputs;  // .json, .h5 or .png
  std::string view;           // the name or index of a .png's view; by default the first
  std::optional<Path> occluders;
  std::optional<Path> strip;
  RunOptions run;

  std::vector<Path> output_files() const;
};

struct CullReport {
  size_t parts = 0;
  size_t triangles = 0;
  size_t occluders = 0;
  size_t views = 0;
  uint64_t visible = 0;  // these three count parts, summed over the views
  uint64_t outside = 0;
  uint64_t occluded = 0;
  size_t stripped = 0;  // the number of triangles that `strip` removed
  double seconds = 0;
  Execution execution;
  std::vector<std::string> notes;
  CriticalPath critical_path;  // empty unless a trace was asked for
};

// No output is replaced until all are complete. Throws BadInput.
CullReport cull_file(CullRequest request);

// Rebuilds the workload in a worker.
Workload open_cull_workload(const JobSpec& stored, const Path& work);

}  // namespace vbake
