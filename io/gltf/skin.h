#pragma once

#include "io/gltf/nodes.h"
#include "io/gltf/primitive.h"

namespace vbake::gltf {

// For each vertex, the blend of its joints' matrices that takes it to the world.
std::vector<glm::dmat4> blend_joints(const Document& document, Accessors& accessors,
                                     const NodeTree& tree, const Json& skin,
                                     const Primitive& primitive);

}  // namespace vbake::gltf
