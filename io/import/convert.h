#pragma once

#include <assimp/scene.h>

#include <glm/vec3.hpp>

#include "io/asset_folder.h"
#include "io/gltf/document.h"

namespace vbake {

inline glm::vec3 to_glm(const aiVector3D& v) { return {v.x, v.y, v.z}; }

struct Conversion {
  bool z_up = false;
  bool colors = true;
};

// Converts nodes, meshes and the material properties that affect lighting, but no skins, animations
// or cameras.
gltf::Document convert_scene(const aiScene& scene, const Conversion& conversion,
                             const AssetFolder& folder, std::vector<std::string>& notes);

}  // namespace vbake
