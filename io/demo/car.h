#pragma once

#include "io/scene.h"

namespace vbake {

// A coupe in metres that stands on y = 0 and faces +Z, with about `triangles` triangles.
// Throws BadInput for a count that is too small to look like a car, or too large for a GLB.
Scene generate_car(uint32_t triangles);

}  // namespace vbake
