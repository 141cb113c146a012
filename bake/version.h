#pragma once

#include <string_view>

namespace vbake {

std::string_view version();

// A hash of the library's source, and of the compiler that built it. It is in
// every key of the work folder, so that no change of method can give a stale hit.
std::string_view method_version();

}  // namespace vbake
