#pragma once

#include "io/scene.h"

namespace vbake {

// Blocks of buildings in metres, each one part, with cameras in the streets and over the roofs.
// Throws BadInput for a count outside 1 to 1,000,000.
Scene generate_city(uint32_t buildings);

}  // namespace vbake
