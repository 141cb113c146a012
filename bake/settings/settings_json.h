// The settings as a result records them: a JSON object whose keys are those of a config file.
#pragma once

#include "bake/settings/settings.h"

namespace vbake {

std::string settings_as_json(const Settings& settings, const LoadOptions& load = {});

// These throw BadInput. The second has the materials, the levels of detail and the ground alone.
AssetState state_from_json(const std::string& settings);
Settings looks_from_json(const std::string& settings);

}  // namespace vbake
