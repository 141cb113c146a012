#pragma once

#include "io/gltf/gltf.h"

namespace vbake {

// How encode_ply begins its comment. The colours of such a file are baked light, not albedo.
inline constexpr std::string_view kBakedPlyComment = "baked by vbake";

// Encodes a binary PLY in world space. COLOR_0 becomes the file's sRGB colours, and any other
// attribute becomes floats named after it: _BENT_NORMAL gives bent_normal_0 to bent_normal_2.
Bytes encode_ply(const Scene& scene, const AttributeSet& added);

}  // namespace vbake
