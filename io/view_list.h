#pragma once

#include <vector>

#include "io/camera.h"
#include "io/files.h"

namespace vbake {

// A JSON list of cameras; see docs/culling.md. Throws BadInput.
std::vector<Camera> load_view_list(const Path& path);
std::vector<Camera> parse_view_list(std::string_view text);

}  // namespace vbake
