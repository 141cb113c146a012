// What `vbake cull` writes. docs/culling.md is the specification.
#pragma once

#include "bake/cull/cull_passes.h"

namespace vbake {

inline constexpr int64_t kCullFormatVersion = 1;

std::string cull_as_json(const Scene& asset, const CullScene& scene, const Culled& culled);
void write_cull_as_hdf5(const Path& path, const Scene& asset, const CullScene& scene,
                        const Culled& culled);

// A view's depth buffer in greys, with the boxes of visible parts in green and occluded parts in
// red.
Picture draw_depth_picture(const CullScene& scene, size_t view,
                           const raster::BufferOptions& options);

}  // namespace vbake
