#pragma once

#include <string_view>

namespace vbake {

std::string_view version();

// Raised by a release whose bakes differ from the one before by more than noise. Results and
// digests record it, so that `diff` can say so. One that has none is of revision 1.
inline constexpr int kMethodRevision = 2;

// A hash of vbake's source, and of the compiler that built it. Every cache key includes it, so that
// no change of method can give a stale hit.
std::string_view method_version();

}  // namespace vbake
