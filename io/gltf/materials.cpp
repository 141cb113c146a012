#include "io/gltf/materials.h"

#include <glm/common.hpp>

namespace vbake::gltf {
namespace {

Material read_material(const Json& source) {
  const Json* glossy = find_extension(source, "KHR_materials_pbrSpecularGlossiness");
  const auto factor =
      glossy != nullptr
          ? numbers_member(*glossy, "diffuseFactor", 4)
          : numbers_member(object_member(source, "pbrMetallicRoughness"), "baseColorFactor", 4);
  Material material{source.value("name", "")};
  // Above 1, bounces would make light.
  if (!factor.empty())
    material.albedo = glm::clamp(glm::dvec3(factor[0], factor[1], factor[2]), 0.0, 1.0);
  return material;
}

bool is_see_through(const Json& source) {
  return source.value("alphaMode", "OPAQUE") != "OPAQUE" ||
         find_extension(source, "KHR_materials_transmission") != nullptr;
}

}  // namespace

std::vector<Material> read_materials(const Document& document, std::vector<std::string>& notes) {
  std::vector<Material> materials;
  size_t see_through = 0;
  for (const Json& source : array_member(document.json, "materials")) {
    within(fmt::format("material {}", materials.size()), [&] {
      materials.push_back(read_material(source));
      if (is_see_through(source)) ++see_through;
    });
  }
  if (see_through > 0) {
    notes.push_back(fmt::format("see-through materials are taken as opaque ({} of {})", see_through,
                                materials.size()));
  }
  materials.emplace_back();
  return materials;
}

}  // namespace vbake::gltf
