#pragma once

#include "io/asset.h"
#include "io/asset_folder.h"
#include "io/gltf/document.h"

namespace vbake {

// Converts OBJ, PLY, STL or FBX to glTF, through Assimp. Images in files are left as URIs.
gltf::Document import_document(const Path& path, Bytes bytes, const LoadOptions& options,
                               const AssetFolder& folder, std::vector<std::string>& notes);

}  // namespace vbake
