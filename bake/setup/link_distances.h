#pragma once

#include "bake/scene/mesh.h"
#include "kernels/bvh/embree_bvh.h"

namespace vbake {

// Sets how long a path must be before it may end as a link to each vertex's site. Returns the
// number of rays traced.
uint64_t assign_link_distances(Mesh& mesh, uint32_t sites, const kernel::EmbreeBvh& bvh);

}  // namespace vbake
