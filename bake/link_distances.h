#pragma once

#include "bake/mesh.h"
#include "kernels/cpu/ray_tree.h"

namespace vbake {

// Sets how long a path must be before it may end at each vertex's site. Returns the rays traced.
uint64_t assign_link_distances(Mesh& mesh, uint32_t sites, const kernel::RayTree& tree);

}  // namespace vbake
