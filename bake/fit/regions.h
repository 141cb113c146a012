// A region is a run of whole islands. No triangle joins two of them, so each is fitted on its own.
// Regions follow from the mesh alone, which is why any sharding of the fit gives the same bits.
#pragma once

#include <functional>

#include "bake/scene/mesh.h"

namespace vbake {

struct Region {
  Range sites;
  std::vector<uint32_t> triangles;  // as the mesh numbers them
  std::vector<glm::uvec3> corners;  // the vertices of each
};

// `vertices` are the asset's own, without the blockers'.
std::vector<Region> cut_regions(std::span<const kernel::Vertex> vertices,
                                std::span<const kernel::Triangle> triangles, uint32_t sites);

// Visits the regions on all threads, in no fixed order.
void for_each_region(std::span<const Region> regions,
                     const std::function<void(const Region&)>& visit);

}  // namespace vbake
