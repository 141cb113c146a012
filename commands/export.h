// What is made from a result's file. No output is replaced until all are complete. Each returns its
// notes, and throws BadInput.
#pragma once

#include "bake/result/export.h"
#include "bake/result/relight.h"

namespace vbake {

// As .glb, .gltf or .ply.
std::vector<std::string> export_file(const Path& result, const std::vector<Path>& outputs,
                                     const ExportOptions& options);

// As those, .h5 or .png.
std::vector<std::string> relight_file(const Path& result, Relighting relighting,
                                      const std::vector<Path>& outputs,
                                      const ExportOptions& options);

}  // namespace vbake
