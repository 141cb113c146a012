// Writes a Scene as a new GLB.
#include <glm/common.hpp>

#include "io/gltf/document.h"
#include "io/gltf/gltf.h"

namespace vbake::gltf {
namespace {

size_t add_vectors(Document& document, std::span<const glm::vec3> vectors) {
  return document.add_float_accessor({&vectors[0].x, 3 * vectors.size()}, 3);
}

size_t add_positions(Document& document, std::span<const glm::dvec3> exact) {
  const std::vector<glm::vec3> positions(exact.begin(), exact.end());
  glm::vec3 low = positions[0];
  glm::vec3 high = positions[0];
  for (const glm::vec3 position : positions) {
    low = glm::min(low, position);
    high = glm::max(high, position);
  }
  const size_t index = add_vectors(document, positions);
  document.json["accessors"][index]["min"] = {low.x, low.y, low.z};
  document.json["accessors"][index]["max"] = {high.x, high.y, high.z};
  return index;
}

Json add_primitive(Document& document, const Scene& scene, const Part& part) {
  const auto [first, count] = part.vertices;
  std::vector<uint32_t> indices;
  for (uint32_t t = part.triangles.first; t < part.triangles.end(); ++t) {
    for (int corner = 0; corner < 3; ++corner)
      indices.push_back(scene.triangles[t][corner] - first);
  }
  Json primitive = {{"material", part.material}, {"indices", document.add_index_accessor(indices)}};
  Json& attributes = primitive["attributes"];
  attributes["POSITION"] =
      add_positions(document, std::span(scene.positions).subspan(first, count));
  if (!part.flat)
    attributes["NORMAL"] = add_vectors(document, std::span(scene.normals).subspan(first, count));
  return primitive;
}

}  // namespace
}  // namespace vbake::gltf

namespace vbake {

Bytes encode_glb(const Scene& scene) {
  gltf::Document document;
  gltf::Json& json = document.json;
  json["asset"] = {{"version", "2.0"}, {"generator", "vbake"}};
  json["scene"] = 0;
  for (const auto& [name, albedo] : scene.materials) {
    json["materials"].push_back(
        {{"name", name},
         {"doubleSided", true},
         {"pbrMetallicRoughness",
          {{"baseColorFactor", {albedo.r, albedo.g, albedo.b, 1}}, {"metallicFactor", 0}}}});
  }
  for (size_t p = 0; p < scene.parts.size(); ++p) {
    const Part& part = scene.parts[p];
    const gltf::Json primitive = gltf::add_primitive(document, scene, part);
    json["meshes"].push_back({{"name", part.mesh}, {"primitives", gltf::Json::array({primitive})}});
    json["nodes"].push_back({{"name", part.path}, {"mesh", p}});
    json["scenes"][0]["nodes"].push_back(p);
  }
  return gltf::write_glb(std::move(document));
}

}  // namespace vbake
