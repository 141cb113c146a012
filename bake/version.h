#pragma once

#include <string_view>

namespace vbake {

std::string_view version();

// A hash of vbake's source, and of the compiler that built it. Every cache key includes it, so that
// no change of method can give a stale hit.
std::string_view method_version();

}  // namespace vbake
