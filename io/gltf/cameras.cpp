#include "io/gltf/cameras.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace vbake::gltf {
namespace {

void read_lens(const Json& source, Camera& camera) {
  const bool orthographic = source.contains("type") && source["type"] == "orthographic";
  const char* kind = orthographic ? "orthographic" : "perspective";
  const auto number = [&](const char* key) -> std::optional<double> {
    if (!source.contains(kind) || !source[kind].contains(key)) return {};
    return source[kind][key].is_number() ? source[kind][key].get<double>() : NAN;
  };
  camera.near = number("znear");
  camera.far = number("zfar");
  if (orthographic) {
    camera.height = 2 * std::abs(number("ymag").value_or(NAN));
    camera.aspect = 2 * std::abs(number("xmag").value_or(NAN)) / *camera.height;
  } else {
    camera.fov = glm::degrees(number("yfov").value_or(NAN));
    camera.aspect = number("aspectRatio");
  }
}

}  // namespace

std::vector<Camera> read_cameras(const Document& document, const NodeTree& tree) {
  std::map<uint32_t, Camera> by_node;
  for (const NodeTree::Visit& visit : tree.visits) {
    const Json& node = document.element("nodes", visit.node);
    if (!node.contains("camera") || (visit.levels & 1) == 0) continue;
    const Json& source = document.element("cameras", node["camera"]);
    Camera& camera = by_node[visit.node];
    camera.name = text_member(node, "name", "");
    if (camera.name.empty() && source.contains("name")) camera.name = source["name"];
    if (camera.name.empty()) camera.name = visit.path;
    const glm::dmat4& world = tree.world[visit.node];
    camera.position = world[3];
    camera.forward = -world[2];
    camera.up = glm::dvec3(world[1]);
    read_lens(source, camera);
  }
  std::vector<Camera> cameras;
  cameras.reserve(by_node.size());
  for (const auto& [node, camera] : by_node) cameras.push_back(camera);
  return cameras;
}

void add_camera(Document& document, const Camera& camera) {
  Json lens = {{"znear", camera.near.value_or(0.01)}};
  if (camera.far) lens["zfar"] = *camera.far;
  if (camera.height) {
    lens.update({{"ymag", *camera.height / 2},
                 {"xmag", *camera.height / 2 * camera.aspect.value_or(1)},
                 {"zfar", camera.far.value_or(1e6)}});
  } else {
    lens["yfov"] = glm::radians(camera.fov);
    if (camera.aspect) lens["aspectRatio"] = *camera.aspect;
  }
  const char* kind = camera.height ? "orthographic" : "perspective";
  const glm::dquat rotation =
      glm::quatLookAt(glm::normalize(camera.forward), camera.up.value_or(glm::dvec3(0, 1, 0)));
  Json& json = document.json;
  const size_t node = push(
      json["nodes"], {{"name", camera.name},
                      {"camera", push(json["cameras"], {{"type", kind}, {kind, lens}})},
                      {"translation", {camera.position.x, camera.position.y, camera.position.z}},
                      {"rotation", {rotation.x, rotation.y, rotation.z, rotation.w}}});
  json["scenes"][0]["nodes"].push_back(node);
}

}  // namespace vbake::gltf
