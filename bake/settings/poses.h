#pragma once

#include "bake/settings/value.h"
#include "io/asset.h"

namespace vbake {

// The [[pose]] tables of a config file, with the table of their keys.
Value poses_value(std::vector<Pose>& poses);

}  // namespace vbake
