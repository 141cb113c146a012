#pragma once

#include "io/scene.h"

namespace vbake {

// Whether the part is a closed surface that faces outwards. Its seams may be split, and it may have
// small holes.
bool encloses_volume(const Scene& scene, const Part& part);

}  // namespace vbake
