#include "io/gltf/lamps.h"

#include <numbers>

namespace vbake::gltf {
namespace {

constexpr const char* kPunctual = "KHR_lights_punctual";

Lamp read_lamp(const Json& source, const glm::dmat4& world) {
  Lamp lamp;
  const auto type = text_member(source, "type");
  if (type != "point" && type != "spot" && type != "directional")
    reject("its type \"{}\" is unknown", type);
  lamp.distant = type == "directional";
  lamp.position = world[3];
  lamp.direction = glm::normalize(-glm::dvec3(world[2]));
  const auto color = numbers_or(source, "color", {1, 1, 1});
  lamp.intensity = glm::max(
      glm::dvec3(color[0], color[1], color[2]) * number_member(source, "intensity", 1.0), 0.0);
  if (number_member(source, "range", 0.0) > 0) lamp.range = source["range"].get<double>();
  if (type == "spot") {
    const Json& spot = object_member(source, "spot");
    lamp.cone = {number_member(spot, "innerConeAngle", 0.0),
                 number_member(spot, "outerConeAngle", std::numbers::pi / 4)};
  }
  // A node scaled to nothing is how an asset switches a light off.
  if (!std::isfinite(glm::length(lamp.direction) + glm::length(lamp.position))) return {};
  return lamp;
}

}  // namespace

std::vector<Lamp> read_lamps(const Document& document, const NodeTree& tree) {
  const Json& sources = array_member(extension_or_empty(document.json, kPunctual), "lights");
  std::vector<Lamp> lamps;
  for (const NodeTree::Visit& visit : tree.visits) {
    const Json* use = find_extension(document.element("nodes", visit.node), kPunctual);
    if (use == nullptr || visit.is_hidden || (visit.levels & 1) == 0) continue;
    with_error_context(fmt::format("light \"{}\"", visit.path), [&] {
      lamps.push_back(read_lamp(sources.at(size_member(*use, "light")), tree.world[visit.node]));
      lamps.back().path = visit.path;
    });
  }
  return lamps;
}

}  // namespace vbake::gltf
