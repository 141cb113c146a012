#pragma once

#include "io/gltf/nodes.h"
#include "io/scene.h"

namespace vbake::gltf {

// Those of KHR_lights_punctual that are in the scene.
std::vector<Lamp> read_lamps(const Document& document, const NodeTree& tree);

}  // namespace vbake::gltf
