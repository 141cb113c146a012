// A ramp from black to white as the materials' occlusionTexture, so that a UV set is the occlusion.
#pragma once

#include <set>

#include "io/gltf/document.h"

namespace vbake::gltf {

// Gives the ramp to the materials of `baked`, and keeps the occlusionTexture that one had in its
// extras. Returns the other primitives that use those materials, and so need the UV set too.
std::vector<Json*> add_occlusion_ramp(Document& document, const std::set<Json*>& baked,
                                      size_t uv_set);

// Gives each material its own occlusionTexture back.
void remove_occlusion_ramp(Json& json);

}  // namespace vbake::gltf
