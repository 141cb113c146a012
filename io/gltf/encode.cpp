// Writes a Scene as a new GLB.

#include "io/gltf/cameras.h"
#include "io/gltf/document.h"
#include "io/gltf/gltf.h"

namespace vbake::gltf {
namespace {

size_t add_vectors(Document& document, std::span<const glm::vec3> vectors) {
  return document.add_float_accessor({&vectors[0].x, 3 * vectors.size()}, 3);
}

size_t add_positions(Document& document, std::span<const glm::dvec3> exact) {
  const std::vector<glm::vec3> positions(exact.begin(), exact.end());
  return document.add_position_accessor({&positions[0].x, 3 * positions.size()});
}

void add_material(Json& json, const Material& material) {
  const glm::vec3 albedo = material.albedo;
  Json entry = {{"name", material.name},
                {"doubleSided", true},
                {"pbrMetallicRoughness",
                 {{"baseColorFactor", {albedo.r, albedo.g, albedo.b, 1}}, {"metallicFactor", 0}}}};
  if (material.transmission > 0)
    add_extension(json, entry, "KHR_materials_transmission",
                  {{"transmissionFactor", material.transmission}});
  json["materials"].push_back(entry);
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
  if (part.has_colors)
    attributes["COLOR_0"] =
        document.add_float_accessor({&scene.colors[first].x, size_t{4} * count}, 4);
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
  for (const Material& material : scene.materials) gltf::add_material(json, material);
  for (const Part& part : scene.parts) {
    if (part.triangles.count == 0) continue;
    const gltf::Json primitive = gltf::add_primitive(document, scene, part);
    json["meshes"].push_back({{"name", part.mesh}, {"primitives", gltf::Json::array({primitive})}});
    const size_t node =
        gltf::push(json["nodes"], {{"name", part.path}, {"mesh", json["meshes"].size() - 1}});
    json["scenes"][0]["nodes"].push_back(node);
  }
  for (const Camera& camera : scene.cameras) gltf::add_camera(document, camera);
  return gltf::write_glb(std::move(document));
}

}  // namespace vbake
