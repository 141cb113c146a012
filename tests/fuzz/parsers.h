// Fuzz targets: each of vbake's own parsers, with the code that first uses the parsed data.
#pragma once

#include "io/files.h"

namespace vbake::test {

inline constexpr std::array<std::string_view, 11> kParsers{
    "gltf", "glb", "obj", "ply", "stl", "config", "views", "pass", "result", "digest", "bench"};

// Returns false if the input was refused as it should be. Any other exception is a fault.
bool parse_as(std::string_view parser, std::span<const uint8_t> input, const Path& scratch);

// A valid input for `parser`, for the fuzzer to mutate.
Bytes make_seed(std::string_view parser, const Path& scratch);

}  // namespace vbake::test
