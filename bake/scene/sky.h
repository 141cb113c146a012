#pragma once

#include <vector>

#include "bake/settings/settings.h"
#include "io/image.h"
#include "kernels/transport/world.h"

namespace vbake {

// A sky picture in two shares: the spots are aimed at, and the map is met by chance.
struct SplitSky {
  std::vector<kernel::Vec4> map;
  std::vector<kernel::Vec4> map_sh;
  std::vector<kernel::SkySpot> spots;
  float mean = 0;
};

SplitSky split_sky(const HdrImage& picture, double degrees, double intensity);

// The first coefficients of the whole sky, be it a picture or a colour.
std::vector<glm::vec3> project_sky(const Settings& settings, size_t count);

}  // namespace vbake
