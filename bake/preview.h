#pragma once

#include "bake/kernel_scene.h"
#include "bake/vertex_data.h"

namespace vbake {

// Two pictures side by side, from above the front left: the baked light times the albedo, and the
// light alone. That is `illumination`, or `ao` for a bake without it; it must have one of them.
Picture render_preview(KernelScene scene, const VertexData& data, const Settings& settings);

}  // namespace vbake
