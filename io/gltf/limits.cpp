#include "io/gltf/limits.h"

#include "io/gltf/primitive.h"

namespace vbake::gltf {
namespace {

// The sizes that a file declares. Counts are doubles, so that their products cannot overflow.
struct DeclaredSize {
  double vertices = 0;
  double triangles = 0;
  double parts = 0;
  size_t name_bytes = 0;
};

double declared_count(const Document& document, const Json& accessor) {
  return static_cast<double>(size_member(document.element("accessors", accessor), "count"));
}

size_t name_length(const Json& element) { return text_member(element, "name", "").size(); }

DeclaredSize declared_mesh_size(const Document& document, const Json& mesh) {
  DeclaredSize declared{0, 0, 0, name_length(mesh)};
  for (const Json& primitive : array_member(mesh, "primitives")) {
    ++declared.parts;
    if (!has_surface(primitive)) continue;
    const double vertices = declared_count(document, primitive["attributes"]["POSITION"]);
    const double corners =
        primitive.contains("indices") ? declared_count(document, primitive["indices"]) : vertices;
    declared.vertices += vertices;
    declared.triangles += size_member(primitive, "mode", 4) == 4 ? corners / 3 : corners;
  }
  return declared;
}

}  // namespace

void require_within_limits(const Document& document, const NodeTree& tree) {
  std::map<size_t, DeclaredSize> meshes;
  DeclaredSize all;
  for (const NodeTree::Visit& visit : tree.visits) {
    const Json& node = document.element("nodes", visit.node);
    if (!node.contains("mesh")) continue;
    with_error_context(fmt::format("part \"{}\"", visit.path), [&] {
      const auto [mesh, is_new] = meshes.try_emplace(size_member(node, "mesh"));
      if (is_new)
        mesh->second = declared_mesh_size(document, document.element("meshes", node["mesh"]));
      double copies = 1;
      for (const Json& accessor :
           object_member(extension_or_empty(node, kInstancing), "attributes"))
        copies = std::max(copies, declared_count(document, accessor));
      all = {all.vertices + copies * mesh->second.vertices,
             all.triangles + copies * mesh->second.triangles,
             all.parts + copies * std::max(mesh->second.parts, 1.0),
             std::max(all.name_bytes, visit.path.size() + mesh->second.name_bytes)};
    });
  }
  if (std::max(all.vertices, all.triangles) > kMaxElements)
    reject("its {:.0f} vertices and {:.0f} triangles, after instancing, are past the limit of {}",
           all.vertices, all.triangles, kMaxElements);
  if (all.parts > kMaxParts)
    reject("its {:.0f} parts are past the limit of {}", all.parts, kMaxParts);
  size_t material_bytes = 0;
  for (const Json& material : array_member(document.json, "materials"))
    material_bytes = std::max(material_bytes, name_length(material));
  if (all.parts * static_cast<double>(all.name_bytes + material_bytes) > kMaxNameBytes)
    reject("its parts' names are past the limit of {} bytes", kMaxNameBytes);
}

}  // namespace vbake::gltf
