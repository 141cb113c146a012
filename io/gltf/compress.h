#pragma once

#include "io/gltf/document.h"

namespace vbake::gltf {

// Compresses the vertices and indices of all meshes with EXT_meshopt_compression, without loss. No
// view of the document may be compressed already.
void compress_with_meshopt(Document& document);

}  // namespace vbake::gltf
