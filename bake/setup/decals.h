#pragma once

#include "bake/scene/kernel_scene.h"

namespace vbake {

// Stops each piece of a see-through layer from casting shadows where it lies close over a solid
// surface, as a decal or a clear coat does. The mesh must have its sites. Returns the parts that
// have such pieces.
// `size` is the asset's, in kernel space.
std::vector<uint32_t> stop_decals_casting(Mesh& mesh, uint32_t sites, kernel::SceneBvh& bvh,
                                          double size = 1);

}  // namespace vbake
