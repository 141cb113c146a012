// A bake as vertex attributes, in the form that an engine wants.
#pragma once

#include <set>

#include "bake/settings/export_options.h"
#include "bake/vertex_data.h"
#include "io/asset.h"

namespace vbake {

bool is_export_file(const Path& path);

// Throws BadInput unless it is that, a result or a picture.
void require_bake_format(const Path& path);

// Throws BadInput unless the options can be met with these outputs and this asset.
void validate(const ExportOptions& options, const std::set<std::string>& outputs,
              const Scene& scene);

// A .glb, .gltf or .ply, by the path's extension. `notes` gets what the user should know of it.
Bytes encode_export(const Path& path, const Asset& asset, const VertexData& data,
                    const ExportOptions& options, std::vector<std::string>& notes);

}  // namespace vbake
