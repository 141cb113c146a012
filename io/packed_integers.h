// Many small integers as short text. docs/formats.md has the encoding.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace vbake {

std::string pack_integers(std::span<const int64_t> integers);

// Throws BadInput unless the text holds exactly `count` integers.
std::vector<int64_t> unpack_integers(const std::string& text, size_t count);

}  // namespace vbake
