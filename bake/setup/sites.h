#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Welds vertices that agree in position, normal, ray mask and sides into sites, and returns the
// number of sites. Sites are numbered so that a run of them is a compact piece of connected
// surface. A site with no triangle gets a zero-area triangle, so that it is baked at its point.
uint32_t assign_sites(Mesh& mesh);

// How many sites assign_sites would make, counted no further than `most`.
uint32_t count_sites(const Mesh& mesh, uint32_t most);

// For each site, the representative site of its island: its connected component in the mesh.
std::vector<uint32_t> find_islands(const Mesh& mesh, size_t sites);

}  // namespace vbake
