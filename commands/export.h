// `vbake export` and `vbake relight`, which make files from a result. No output is replaced until
// all are complete. Both functions return notes for the user, and throw BadInput.
#pragma once

#include "bake/result/export.h"
#include "bake/result/relight.h"

namespace vbake {

// Writes a result as .glb, .gltf or .ply.
std::vector<std::string> export_file(const Path& result, const std::vector<Path>& outputs,
                                     const ExportOptions& options);

// Relights a result, and writes it as .glb, .gltf, .ply, .h5 or .png.
std::vector<std::string> relight_file(const Path& result, Relighting relighting,
                                      const std::vector<Path>& outputs,
                                      const ExportOptions& options);

}  // namespace vbake
