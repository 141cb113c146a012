// Bounds on an asset, well above real use. A few bytes can claim far more than any memory holds, so
// the claims are added up before anything is read.
#pragma once

#include "io/gltf/nodes.h"

namespace vbake::gltf {

inline constexpr size_t kMaxElements = 200'000'000;  // vertices or triangles, after instancing
inline constexpr size_t kMaxParts = 2'000'000;
// The limit on all names, counted as if each part's names were as long as the longest.
inline constexpr size_t kMaxNameBytes = 256 << 20;

// Throws BadInput if the sizes that the file declares exceed these limits.
void require_within_limits(const Document& document, const NodeTree& tree);

}  // namespace vbake::gltf
