#pragma once

#include "io/asset.h"
#include "io/gltf/document.h"

namespace vbake::gltf {

// Makes `state` the document's default: its scene, its variant, and its nodes' rest pose. Throws
// BadInput for a pose that a node cannot hold.
void make_default_state(Document& document, const AssetState& state);

}  // namespace vbake::gltf
