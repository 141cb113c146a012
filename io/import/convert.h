#pragma once

#include <assimp/scene.h>

#include "io/asset_folder.h"
#include "io/gltf/document.h"

namespace vbake {

struct Conversion {
  bool z_up = false;
  bool colors = true;
};

// Converts nodes, meshes and the material properties that affect lighting, but no skins, animations
// or cameras.
gltf::Document convert_scene(const aiScene& scene, const Conversion& conversion,
                             const AssetFolder& folder, std::vector<std::string>& notes);

}  // namespace vbake
