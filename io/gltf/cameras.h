#pragma once

#include "io/gltf/nodes.h"

namespace vbake::gltf {

// In the order of their nodes in the file. A value that is missing or malformed becomes NaN, so
// that a bad camera fails only what looks through it.
std::vector<Camera> read_cameras(const Document& document, const NodeTree& tree);

// As a root node of the first scene.
void add_camera(Document& document, const Camera& camera);

}  // namespace vbake::gltf
