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
  // One material for each Finish, in the enum's order.
  const std::vector<std::pair<const char*, glm::vec3>> finishes{
      {"paint", {0.70, 0.16, 0.04}},     {"glass", {0.55, 0.66, 0.70}},
      {"rubber", {0.04, 0.04, 0.04}},    {"alloy", {0.75, 0.76, 0.78}},
      {"trim", {0.09, 0.09, 0.10}},      {"leather", {0.72, 0.60, 0.42}},
      {"headlight", {0.90, 0.92, 0.95}}, {"tail_light", {0.45, 0.01, 0.01}}};
  for (const auto& [name, albedo] : finishes) {
    Material& material = scene.materials.emplace_back();
    material.name = name;
    material.albedo = albedo;
  }
  scene.materials[static_cast<size_t>(demo::Finish::kGlass)].transmission = 0.9F;
  return scene;
}

}  // namespace vbake
