#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

inline constexpr float kWeldDistance =
    1e-6F;  // in kernel space: covers rounding, but no modelled gap
inline constexpr float kWeldCosine = 0.99985F;  // one degree, which covers normals stored in 8 bits

// Welds vertices that agree in position, normal, ray mask and sides into sites, and returns the
// number of sites. Sites are numbered so that a run of them is a compact piece of connected
// surface. A site with no triangle gets a zero-area triangle, so that it is baked at its point.
uint32_t assign_sites(Mesh& mesh);

// Welds the asset's vertices by position alone, and returns each one's place.
std::vector<uint32_t> find_places(const Mesh& mesh);

// How many sites assign_sites would make, counted no further than `most`.
uint32_t count_sites(const Mesh& mesh, uint32_t most);

// For each site, the representative site of its island: its connected component in the mesh.
std::vector<uint32_t> find_islands(const Mesh& mesh, size_t sites);

// The share of the asset's vertices that its largest island has. The mesh need have no sites yet.
double share_of_largest_island(const Mesh& mesh);

}  // namespace vbake
