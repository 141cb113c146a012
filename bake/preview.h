#pragma once

#include "bake/settings.h"
#include "bake/vertex_data.h"
#include "io/png.h"
#include "io/scene.h"

namespace vbake {

// Two pictures side by side, from above the front left: the baked light times the albedo, and the
// light alone. That is `illumination`, or `ao` for a bake without it; it must have one of them.
Picture render_preview(const Scene& scene, const VertexData& data, const Settings& settings);

}  // namespace vbake
