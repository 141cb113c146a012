#pragma once

#include <span>
#include <string>

namespace vbake {

// Any bytes as text for XML or HTML, in an element or a quoted attribute. What XML 1.0 cannot hold
// becomes U+FFFD.
std::string escape_markup(const std::string& text);

std::string to_base64(std::span<const std::byte> bytes);

}  // namespace vbake
