#pragma once

#include "io/asset.h"
#include "io/asset_folder.h"
#include "io/gltf/document.h"

namespace vbake {

// Converts OBJ, PLY, STL or FBX to glTF. Images in files are left as URIs.
gltf::Document import_document(const Path& path, const Bytes& bytes, const LoadOptions& options,
                               const AssetFolder& folder, std::vector<std::string>& notes);

// True for an FBX and a binary STL.
bool is_read_as_floats(const Path& path, const Bytes& bytes);

// Adds a note if the scene of such a file is too far from the origin for 32-bit floats.
void note_rounded_positions(Scene& scene);

}  // namespace vbake
