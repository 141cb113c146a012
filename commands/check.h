// `vbake check` as one call.
#pragma once

#include "bake/check/check.h"

namespace vbake {

struct CheckRequest {
  Path input;
  Settings settings;  // only the asset and rule settings are used
  Limits limits;
};

struct CheckReport {
  std::optional<Scene> scene;  // unset if the asset does not load
  std::vector<Finding> findings;
};

// An asset that does not load is a finding. A missing file or a bad setting throws BadInput.
CheckReport check_file(const CheckRequest& request);

}  // namespace vbake
