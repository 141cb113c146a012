#pragma once

#include "io/gltf/accessors.h"

namespace vbake::gltf {

// The document's nodes as they stand at a time of the chosen animation, or of all for no choice.
Json animate_nodes(const Document& document, const std::string& choice, double time);

}  // namespace vbake::gltf
