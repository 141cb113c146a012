// Lays a bake out as the attributes, colours and UV sets of an export.
#pragma once

#include "bake/settings/export_options.h"
#include "bake/vertex_data.h"
#include "io/gltf/gltf.h"

namespace vbake {

// The most UV sets that any part has.
uint32_t count_uv_sets(const Scene& scene);

// `options` must be complete and valid. Adds notes on what went where, and on what it replaced.
AttributeSet lay_out_attributes(const Asset& asset, const VertexData& data,
                                const ExportOptions& options, std::vector<std::string>& notes);

}  // namespace vbake
