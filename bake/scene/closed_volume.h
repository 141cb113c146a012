#pragma once

#include <span>

#include "io/scene.h"

namespace vbake {

// Whether the triangles are a closed surface that faces outwards. Its seams may be split, and it
// may have small holes.
bool encloses_volume(const Scene& scene, std::span<const glm::uvec3> triangles);

// For each part, whether it absorbs light and encloses a volume: alone, or with the other parts of
// its mesh that absorb.
std::vector<bool> find_closed_volumes(const Scene& scene);

}  // namespace vbake
