#pragma once

#include <string_view>

namespace vbake {

std::string_view version();

// A hash of the source of the passes and the kernels, and of the compiler that built them. It is in
// every key of the work folder, so that no change of method can give a stale hit.
std::string_view method_version();

}  // namespace vbake
