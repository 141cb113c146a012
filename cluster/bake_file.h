#pragma once

#include "bake/gltf_output.h"
#include "cluster/bake_scene.h"

namespace vbake {

struct BakeRequest {
  Path input;
  std::optional<Path> asset_root;
  std::vector<Path> outputs;  // .h5, .glb or .png
  Settings settings;
  GltfOutputOptions gltf;
  RunOptions run;
  std::function<void(const std::string&)> note;  // told what was skipped or mended on loading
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
  std::vector<PassTime> times;  // of loading, of each pass that ran, and of writing
  std::vector<std::string> notes;
};

// Checks the request, then loads, bakes and writes. No output is replaced until all are complete.
BakeReport bake_file(const BakeRequest& request);

}  // namespace vbake
