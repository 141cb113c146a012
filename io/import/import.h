#pragma once

#include "io/asset.h"
#include "io/asset_folder.h"
#include "io/gltf/document.h"
#include "io/import/imported_scene.h"

namespace vbake {

// Converts OBJ, PLY, STL or FBX to glTF. Images in files are left as URIs.
gltf::Document import_document(const Path& path, const Bytes& bytes, const LoadOptions& options,
                               const AssetFolder& folder, std::vector<std::string>& notes);

// Converts meshes of triangles to glTF, and keeps their vertices in order, as for a PLY.
gltf::Document import_meshes(ImportedScene scene, const LoadOptions& options,
                             std::vector<std::string>& notes);

// True for an FBX and a binary STL.
bool is_read_as_floats(const Path& path, const Bytes& bytes);

// Adds a note if the scene of such a file is too far from the origin for 32-bit floats.
void note_rounded_positions(Scene& scene);

}  // namespace vbake
