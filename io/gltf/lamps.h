#pragma once

#include "io/gltf/nodes.h"
#include "io/scene.h"

namespace vbake::gltf {

// The KHR_lights_punctual lights that are in the scene.
std::vector<Lamp> read_lamps(const Document& document, const NodeTree& tree);

}  // namespace vbake::gltf
