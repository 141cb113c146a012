#pragma once

#include "bake/vertex_data.h"
#include "cluster/inline_executor.h"

namespace vbake {

// Where and how a bake runs. Only the devices and `isa` change the result's bits.
struct RunOptions {
  std::vector<std::string> devices;  // as --device takes them; none is auto
  std::optional<Path> kernel_dir;
  kernel::Isa isa = kernel::best_isa();
  uint32_t threads = 0;  // 0 for all that the process may use
  uint32_t shards = 1;
  std::optional<Path> work;  // without one, a temporary folder serves
  BakeProgress progress;
};

struct Bake {
  VertexData data;
  Execution execution;
  std::string device;  // several are joined by +
  std::string device_identity;
  size_t tasks_run = 0;
  size_t tasks_reused = 0;
  std::vector<std::string> notes;  // on layers that cast nothing, and on parts that came out black
};

// Throws BadInput, naming the flag.
void validate(const RunOptions& options);

// Plans the passes, runs those whose files are missing and returns the outputs.
Bake bake_scene(const Scene& scene, const Settings& settings, const RunOptions& options = {});

// The same, for what prepare_scene has made of a scene with these settings.
Bake bake_scene(const KernelScene& scene, const Settings& settings, const RunOptions& options = {});

}  // namespace vbake
