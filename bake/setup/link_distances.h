#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Sets how long a path must be to end in a link at each vertex. `crossed` is from find_crossings.
void assign_link_distances(Mesh& mesh, uint32_t sites, const std::vector<bool>& crossed);

}  // namespace vbake
