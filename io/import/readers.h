// The readers of the formats other than glTF. They throw BadInput.
#pragma once

#include "io/asset_folder.h"
#include "io/import/imported_scene.h"

namespace vbake {

// The colour of an OBJ's material that states none.
inline constexpr float kObjGrey = 0.6F;

// No two faces share a vertex. `stem` names the library to use where the stated one is missing.
ImportedScene read_obj(std::string_view text, const std::string& stem, const AssetFolder& folder,
                       std::vector<std::string>& notes);

std::vector<ImportedMaterial> read_mtl(std::string_view text);

// Keeps the file's vertices in order, and adds copies after them where the faces' data has seams.
ImportedScene read_ply(std::string_view file);

bool is_binary_stl(const Bytes& file);

// No two faces share a vertex.
ImportedScene read_text_stl(std::string_view text, std::vector<std::string>& notes);

// Reads binary STL or FBX. No two faces share a vertex.
ImportedScene read_with_assimp(std::string_view file, const std::string& extension,
                               std::vector<std::string>& notes);

}  // namespace vbake
