#pragma once

#include "bake/vertex_data.h"
#include "io/gltf/gltf.h"

namespace vbake {

struct GltfOutputOptions {
  bool transfer = false;  // one attribute for each coefficient: more than many engines take
};

// The asset as a GLB with the bake in its vertex attributes, in place of any earlier bake.
Bytes encode_baked_glb(const Asset& asset, const VertexData& data,
                       const GltfOutputOptions& options = {});

}  // namespace vbake
