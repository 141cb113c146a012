#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace vbake {

// Escapes any bytes for an XML or HTML element or quoted attribute. Characters that XML 1.0 forbids
// become U+FFFD.
std::string escape_markup(const std::string& text);

std::string to_base64(std::span<const std::byte> bytes);
std::vector<uint8_t> from_base64(const char* text);

}  // namespace vbake
