#pragma once

#include "io/gltf/accessors.h"

namespace vbake::gltf {

// The document's nodes posed at `time` by the chosen animation, or by all if `choice` is empty.
Json animate_nodes(const Document& document, const std::string& choice, double time);

}  // namespace vbake::gltf
