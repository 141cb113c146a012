#pragma once

#include "io/gltf/gltf.h"

namespace vbake {

// Binary, in world space. COLOR_0 becomes the file's sRGB colours, and any other attribute becomes
// floats named after it: _BENT_NORMAL gives bent_normal_0 to bent_normal_2.
Bytes encode_ply(const Scene& scene, const AttributeSet& added);

// Throws BadInput if it has less than its header promises. Assimp would repeat the last record
// there, or never return.
void require_whole_ply(const Bytes& file);

// Whether encode_ply wrote it, so that its colours are light and not albedo.
bool is_baked_ply(const Bytes& file);

}  // namespace vbake
