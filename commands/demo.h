// `vbake demo` as one call.
#pragma once

#include "io/files.h"
#include "io/scene.h"

namespace vbake {

struct DemoRequest {
  Path output;
  uint32_t triangles = 200'000;
  std::optional<uint32_t> buildings;  // asks for a city instead of a car
};

// Returns the scene that it wrote. Throws BadInput.
Scene write_demo(const DemoRequest& request);

}  // namespace vbake
