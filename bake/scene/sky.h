#pragma once

#include <vector>

#include "bake/settings/settings.h"
#include "io/image.h"
#include "kernels/transport/world.h"

namespace vbake {

// A sky picture split in two: bright spots, which next-event estimation samples, and a map of the
// rest, which escaping rays look up.
struct SplitSky {
  std::vector<kernel::Vec4> map;
  std::vector<kernel::Vec4> map_sh;
  std::vector<kernel::SkySpot> spots;
  float mean = 0;
};

SplitSky split_sky(const HdrImage& picture, double degrees, double intensity);

// The first `count` SH coefficients of the whole sky, whether it is a picture or a colour.
std::vector<glm::vec3> project_sky(const Settings& settings, size_t count);

}  // namespace vbake
