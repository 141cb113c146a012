#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Gives vertices that agree in position, normal and view one site, and returns the number of sites.
// Sites are numbered so that a run of them is a compact piece of connected surface.
// A site with no triangle gets one of no size, so that it is baked at its point.
uint32_t assign_sites(Mesh& mesh);

// For each site, one site that stands for all that triangles connect it to.
std::vector<uint32_t> find_islands(const Mesh& mesh, size_t sites);

}  // namespace vbake
