#pragma once

#include "bake/result/result_file.h"

namespace vbake {

// The result's mesh as a .png or a .glb, by the path's extension: grey-blue where a vertex's error
// is zero, through red, to yellow at `top`.
Bytes encode_heat_map(const Path& path, const Result& result, std::span<const float> errors,
                      double top);

}  // namespace vbake
