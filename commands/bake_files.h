#pragma once

#include "commands/bake_workload.h"

namespace vbake {

struct Written {
  std::vector<std::string> notes;
  std::optional<Bounds> ground_shadow;  // the rectangle that the ground shadow covers
};

// Writes the user's files. No file is replaced until all are complete.
Written write_outputs(const BakeRequest& request, const Asset& asset, const KernelScene& scene,
                      const Bake& bake);

}  // namespace vbake
