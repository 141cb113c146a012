#pragma once

#include "commands/bake_request.h"
#include "commands/bake_scene.h"

namespace vbake {

struct Subject {
  const Asset& asset;
  const Settings& settings;
  const KernelScene& scene;
};

struct Written {
  std::vector<std::string> notes;
  std::optional<Bounds> ground_shadow;  // where its picture lies
};

// No file is replaced until all are complete.
Written write_outputs(const BakeRequest& request, const Subject& subject, const Bake& bake);

}  // namespace vbake
