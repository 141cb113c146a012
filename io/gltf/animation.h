#pragma once

#include "io/asset.h"
#include "io/gltf/accessors.h"

namespace vbake::gltf {

// The document's nodes at the state's time, posed by its animation, or by all if it names none.
Json animate_nodes(const Document& document, const AssetState& state);

}  // namespace vbake::gltf
