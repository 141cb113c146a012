// `vbake export` and `vbake relight`, which make files from a result. No output is replaced until
// all are complete. The functions return notes for the user, and throw BadInput.
#pragma once

#include "bake/result/export.h"
#include "bake/result/relight.h"

namespace vbake {

struct ExportRequest {
  std::vector<Path> outputs;  // .glb, .gltf or .ply
  ExportOptions options;
};

struct RelightRequest {
  std::vector<Path> outputs;  // .glb, .gltf, .ply, .h5 or .png
  ExportOptions options;
  Relighting relighting;
};

std::vector<std::string> export_result(const Result& result, const ExportRequest& request);

// Relights a result in place, and writes the outputs, if there are any.
std::vector<std::string> relight_result(Result& result, RelightRequest request);

}  // namespace vbake
