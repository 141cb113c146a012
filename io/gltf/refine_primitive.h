#pragma once

#include "io/gltf/accessors.h"
#include "io/scene.h"

namespace vbake::gltf {

// Gives `primitive`, of `document`, the part's new vertices and triangles. Each of its attributes
// and morph targets is interpolated. They are read from `source`, which `accessors` reads.
void refine_primitive(const Document& source, Accessors& accessors, const Scene& scene,
                      const Part& part, Document& document, Json& primitive);

}  // namespace vbake::gltf
