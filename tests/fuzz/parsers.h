// Each parser that vbake wrote itself, with what is done next to what it read.
#pragma once

#include "io/files.h"

namespace vbake::test {

inline constexpr std::array<std::string_view, 8> kParsers{"gltf", "glb",    "config", "views",
                                                          "pass", "result", "digest", "bench"};

// Returns false if the input was refused as it should be. Any other exception is a fault.
bool parse_as(std::string_view parser, std::span<const uint8_t> input, const Path& scratch);

// A sound input, to mutate.
Bytes make_seed(std::string_view parser, const Path& scratch);

}  // namespace vbake::test
