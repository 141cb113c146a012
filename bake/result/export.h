// Exports a bake as vertex attributes, in the form that an engine wants.
#pragma once

#include <set>

#include "bake/settings/export_options.h"
#include "bake/vertex_data.h"
#include "io/asset.h"

namespace vbake {

std::set<std::string> list_outputs(const VertexData& data);

bool is_export_file(const Path& path);

// Throws BadInput unless `path` has the extension of an export, a result (.h5) or a picture (.png).
void require_bake_format(const Path& path);

// Throws BadInput unless the options can be met with these outputs and this asset.
void validate(const ExportOptions& given, const std::set<std::string>& outputs, const Asset& asset);

// Encodes a .glb, .gltf or .ply, by the path's extension. Remarks for the user are added to
// `notes`.
Bytes encode_export(const Path& path, const Asset& asset, const VertexData& data,
                    const ExportOptions& options, std::vector<std::string>& notes);

}  // namespace vbake
