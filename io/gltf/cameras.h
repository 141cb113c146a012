#pragma once

#include "io/gltf/nodes.h"

namespace vbake::gltf {

// Returns the cameras in the file's node order. A missing or malformed value becomes NaN, so that a
// bad camera causes an error only when it is used.
std::vector<Camera> read_cameras(const Document& document, const NodeTree& tree);

// Adds the camera as a root node of the first scene.
void add_camera(Document& document, const Camera& camera);

}  // namespace vbake::gltf
