// From an imported scene to glTF.
#pragma once

#include "io/asset_folder.h"
#include "io/gltf/document.h"
#include "io/import/imported_scene.h"

namespace vbake {

// The meshes must be of triangles, with unit normals. Images in files are left as URIs.
gltf::Document convert_scene(const ImportedScene& scene, const AssetFolder& folder,
                             std::vector<std::string>& notes);

// Adds the properties that affect lighting.
void convert_materials(const ImportedScene& scene, const AssetFolder& folder,
                       gltf::Document& document, std::vector<std::string>& notes);

// Names in imported formats have no stated encoding, and JSON needs UTF-8.
std::string name_in_utf8(const std::string& name);

}  // namespace vbake
