#pragma once

#include "io/gltf/gltf.h"

namespace vbake {

// Encodes a binary PLY in world space. COLOR_0 becomes the file's sRGB colours, and any other
// attribute becomes floats named after it: _BENT_NORMAL gives bent_normal_0 to bent_normal_2.
Bytes encode_ply(const Scene& scene, const AttributeSet& added);

// Throws BadInput if the file has less data than its header declares. On such a file Assimp would
// repeat the last record, or never return.
void require_whole_ply(const Bytes& file);

// Whether encode_ply wrote the file, in which case its colours are baked light, not albedo.
bool is_baked_ply(const Bytes& file);

}  // namespace vbake
