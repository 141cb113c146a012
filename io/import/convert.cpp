#include "io/import/convert.h"

#include <glib.h>

#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "io/gltf/gltf.h"
#include "io/notes.h"

namespace vbake {
namespace {

using gltf::Json;

// How many a mesh needs for the material's textures.
size_t count_uv_sets(const ImportedMaterial& material) {
  size_t count = 0;
  for (const auto* texture :
       {&material.color_texture, &material.emission_texture, &material.opacity_texture}) {
    if (*texture) count = std::max<size_t>(count, (*texture)->uv_set + 1);
  }
  return count;
}

// Returns null if the mesh has no triangles.
Json convert_mesh(const ImportedMesh& mesh, const ImportedMaterial& material,
                  gltf::Document& document) {
  if (mesh.corners.empty()) return {};
  const size_t count = mesh.positions.size();
  const std::vector<glm::vec3> positions(mesh.positions.begin(), mesh.positions.end());
  Json attributes;
  attributes["POSITION"] = document.add_position_accessor({&positions[0].x, 3 * count});
  attributes["NORMAL"] = document.add_float_accessor({&mesh.normals[0].x, 3 * count}, 3);
  for (size_t set = 0; set < std::max(mesh.uv_sets.size(), count_uv_sets(material)); ++set) {
    std::vector<glm::vec2> uvs(count, glm::vec2(0));
    // glTF's V axis runs down.
    for (size_t v = 0; v < count && set < mesh.uv_sets.size(); ++v)
      uvs[v] = {mesh.uv_sets[set][v].x, 1 - mesh.uv_sets[set][v].y};
    attributes[name_of_uv_set(set)] = document.add_float_accessor({&uvs[0].x, 2 * count}, 2);
  }
  for (size_t set = 0; set < mesh.color_sets.size(); ++set) {
    std::vector<glm::vec4> colors = mesh.color_sets[set];
    for (glm::vec4& color : colors) color = glm::convertSRGBToLinear(glm::clamp(color, 0.0F, 1.0F));
    attributes[fmt::format("COLOR_{}", set)] =
        document.add_float_accessor({&colors[0].x, 4 * count}, 4);
  }
  return {{"attributes", attributes},
          {"indices", document.add_index_accessor(mesh.corners)},
          {"material", mesh.material}};
}

// Returns the node's index. `primitives` are by mesh.
size_t convert_node(const ImportedScene& scene, const ImportedNode& source,
                    const std::vector<Json>& primitives, Json& json) {
  Json node = {{"name", name_in_utf8(source.name)}};
  for (const ImportedNode& child : source.children)
    node["children"].push_back(convert_node(scene, child, primitives, json));
  const double* matrix = glm::value_ptr(source.matrix);
  if (source.matrix != glm::dmat4(1)) node["matrix"] = std::vector<double>(matrix, matrix + 16);
  Json mesh;
  for (const uint32_t m : source.meshes) {
    if (primitives[m].is_null()) continue;
    mesh["name"] = name_in_utf8(scene.meshes[m].name);
    mesh["primitives"].push_back(primitives[m]);
  }
  if (!mesh.is_null()) node["mesh"] = gltf::push(json["meshes"], mesh);
  return gltf::push(json["nodes"], node);
}

}  // namespace

gltf::Document convert_scene(const ImportedScene& scene, const AssetFolder& folder,
                             std::vector<std::string>& notes) {
  gltf::Document document;
  Json& json = document.json;
  json["asset"] = {{"version", "2.0"}, {"generator", "vbake"}};
  convert_materials(scene, folder, document, notes);
  std::vector<Json> primitives;
  primitives.reserve(scene.meshes.size());
  std::vector<std::string> without_uvs;
  for (const ImportedMesh& mesh : scene.meshes) {
    const ImportedMaterial& material = scene.materials.at(mesh.material);
    primitives.push_back(convert_mesh(mesh, material, document));
    if (!mesh.corners.empty() && mesh.uv_sets.size() < count_uv_sets(material))
      without_uvs.push_back(name_in_utf8(mesh.name));
  }
  add_note(notes, "these meshes have a texture and no UVs, so its corner is used", without_uvs);
  Json roots = Json::array();
  for (const ImportedNode& root : scene.roots)
    roots.push_back(convert_node(scene, root, primitives, json));
  json["scenes"][0]["nodes"] = roots;
  json["scene"] = 0;
  json["buffers"][0]["byteLength"] = document.binary.size();
  return document;
}

std::string name_in_utf8(const std::string& name) {
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(name.c_str(), -1), g_free);
  return valid.get();
}

}  // namespace vbake
