// `vbake cull` as one call.
#pragma once

#include "bake/settings/settings.h"
#include "cluster/execution.h"
#include "cluster/run_options.h"
#include "cluster/trace_file.h"

namespace vbake {

struct CullRequest {
  Path input;
  LoadOptions load;
  std::optional<Path> views;  // loaded into the settings
  Settings settings;          // only `cull` and the rules count
  std::vector<Path> outputs;  // .json, .h5 or .png
  std::string view;           // for a picture: a name or an index; the first unless given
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
  uint64_t visible = 0;  // these three are parts, summed over the views
  uint64_t outside = 0;
  uint64_t occluded = 0;
  size_t stripped = 0;  // triangles
  double seconds = 0;
  Execution execution;
  std::vector<std::string> notes;
  CriticalPath critical_path;  // with a trace
};

// No output is replaced until all are complete. Throws BadInput.
CullReport cull_file(const CullRequest& request);

}  // namespace vbake
