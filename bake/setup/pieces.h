#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Groups the given triangles into pieces that face one way. Triangles join across a vertex whose
// normal they share, and across an edge where they alone meet and their fronts agree.
std::vector<std::vector<uint32_t>> find_oriented_pieces(const Mesh& mesh,
                                                        std::span<const uint32_t> triangles);

}  // namespace vbake
