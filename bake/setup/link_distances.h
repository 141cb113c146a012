#pragma once

#include "bake/scene/mesh.h"
#include "kernels/bvh/embree_bvh.h"

namespace vbake {

// Sets how long a path must be before it may end at each vertex's site. Returns the rays traced.
uint64_t assign_link_distances(Mesh& mesh, uint32_t sites, const kernel::EmbreeBvh& bvh);

}  // namespace vbake
