#include "io/demo/car.h"

#include "io/bad_input.h"
#include "io/demo/sheet.h"

namespace vbake {

Scene generate_car(uint32_t triangles) {
  constexpr uint32_t kFewest = 2'000;
  constexpr uint32_t kMost = 50'000'000;
  if (triangles < kFewest || triangles > kMost)
    reject("--triangles must be from {} to {}, not {}", kFewest, kMost, triangles);
  demo::Sheets sheets;
  demo::add_body(sheets);
  demo::add_cabin(sheets);
  demo::add_wheels(sheets);
  Scene scene = demo::tessellate(sheets, triangles);
  // In the order of Finish.
  scene.materials = {{"paint", {0.70, 0.16, 0.04}},     {"glass", {0.05, 0.08, 0.11}},
                     {"rubber", {0.04, 0.04, 0.04}},    {"alloy", {0.75, 0.76, 0.78}},
                     {"trim", {0.09, 0.09, 0.10}},      {"leather", {0.72, 0.60, 0.42}},
                     {"headlight", {0.90, 0.92, 0.95}}, {"tail_light", {0.45, 0.01, 0.01}}};
  return scene;
}

}  // namespace vbake
