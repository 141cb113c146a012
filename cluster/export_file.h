#pragma once

#include "bake/export.h"

namespace vbake {

// Writes a result as .glb, .gltf or .ply files, and returns the notes on them. No output is
// replaced until all are complete. Throws BadInput.
std::vector<std::string> export_file(const Path& result, const std::vector<Path>& outputs,
                                     const ExportOptions& options);

}  // namespace vbake
