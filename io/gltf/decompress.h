// Rewrites a document's geometry for importers that lack an extension. Each leaves the old data for
// prune_unused_data to remove.
#pragma once

#include "io/gltf/document.h"

namespace vbake::gltf {

void decompress_draco(Document& document);
void decompress_meshopt(Document& document);

// Turns what only KHR_mesh_quantization allows into floats. There must be no Draco.
void dequantize(Document& document);

}  // namespace vbake::gltf
