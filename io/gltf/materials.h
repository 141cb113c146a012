#pragma once

#include "io/gltf/document.h"
#include "io/scene.h"

namespace vbake::gltf {

// The document's materials, then glTF's default one. Notes what they have that is not read.
std::vector<Material> read_materials(const Document& document, std::vector<std::string>& notes);

}  // namespace vbake::gltf
