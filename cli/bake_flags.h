// The flags that `bake`, `plan` and `batch` share.
#pragma once

#include "cli/command.h"
#include "commands/bake_request.h"

namespace vbake::cli {

// The flags that only mean something together are kept apart until all have been read.
struct BakeFlags {
  BakeRequest request;
  std::optional<glm::dvec3> sun;
  std::optional<glm::dvec3> sun_color;
  std::optional<bool> ground;
  std::optional<double> ground_height;
  std::optional<glm::dvec3> ground_albedo;
};

// All that may differ from one asset to the next.
std::vector<Flag> bake_flags(BakeFlags& flags);

BakeRequest make_request(const BakeFlags& flags);

}  // namespace vbake::cli
