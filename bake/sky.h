#pragma once

#include <vector>

#include "io/image.h"
#include "kernels/world.h"

namespace vbake {

// A sky picture in two shares: the spots are aimed at, and the map is met by chance.
struct SplitSky {
  std::vector<kernel::Vec4> map;
  std::vector<kernel::Vec4> map_sh;
  std::vector<kernel::SkySpot> spots;
  float mean = 0;
};

SplitSky split_sky(const Radiances& picture, double degrees, double intensity);

}  // namespace vbake
