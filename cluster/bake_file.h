#pragma once

#include "bake/export.h"
#include "cluster/bake_scene.h"

namespace vbake {

struct BakeRequest {
  Path input;
  LoadOptions load;
  std::optional<Path> sky;  // these files are loaded into the settings
  std::vector<Path> blockers;
  Settings settings;
  std::vector<Path> outputs;  // .h5, .glb, .gltf, .ply or .png
  ExportOptions export_options;
  std::optional<Path> ground_shadow;
  uint32_t ground_shadow_size = 256;
  RunOptions run;
  std::function<void(const std::string&)> note;  // told each of the report's notes as it comes
};

struct BakeReport {
  size_t vertices = 0;
  size_t triangles = 0;
  size_t parts = 0;
  size_t tasks_run = 0;
  size_t tasks_reused = 0;
  uint64_t rays = 0;
  double seconds = 0;
  std::string device;
  std::string device_identity;
  std::vector<PassTime> times;  // of loading, of each pass that ran, and of writing
  std::vector<std::string> notes;
  std::optional<Bounds> ground_shadow;  // where its picture lies
};

// Checks the request, then loads, bakes and writes. No output is replaced until all are complete.
BakeReport bake_file(const BakeRequest& request);

}  // namespace vbake
