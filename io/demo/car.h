#pragma once

#include "io/scene.h"

namespace vbake {

// A coupe in metres that stands on y = 0 and faces +Z, with about so many triangles.
// Throws BadInput for a count that is too small to look like one, or too large for a GLB.
Scene generate_car(uint32_t triangles);

}  // namespace vbake
