// What KHR_meshopt_compression adds to EXT_meshopt_compression, by its appendices A and B.
// meshoptimizer has both only from version 1.0 on, and Debian 12 has 0.18.
#pragma once

#include "io/files.h"

namespace vbake::gltf {

inline constexpr uint8_t kMeshoptVersion1 = 0xA1;  // the first byte of such a stream

// Fills `elements`, whose `stride` is a multiple of 4 up to 256. Throws BadInput.
void decode_meshopt_version1(std::span<const uint8_t> stored, size_t stride, Bytes& elements);

// The COLOR filter, for a `stride` of 4 or 8.
void decode_meshopt_colors(size_t stride, Bytes& elements);

}  // namespace vbake::gltf
