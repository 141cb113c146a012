// Takes triangles out of the source, with the vertices that only they used.
#include <set>

#include "io/gltf/gltf.h"
#include "io/gltf/primitive.h"
#include "io/gltf/prune.h"
#include "io/notes.h"

namespace vbake {
namespace gltf {
namespace {

using PrimitiveKey = std::pair<size_t, size_t>;  // mesh and primitive

struct KeepMask {
  std::vector<uint8_t> triangles;
  std::vector<std::string> paths;
};

// Meshes stay shared, so a triangle stays for all of its copies if one of them is seen.
std::map<PrimitiveKey, KeepMask> merge_copies(const Document& document, const Scene& scene,
                                              std::span<const uint8_t> keep) {
  std::map<PrimitiveKey, KeepMask> masks;
  for (const Part& part : scene.parts) {
    KeepMask& own =
        masks[{size_member(document.element("nodes", part.node), "mesh"), part.primitive}];
    own.triangles.resize(part.triangles.count);
    own.paths.push_back(part.path);
    for (size_t t = 0; t < part.triangles.count; ++t)
      own.triangles[t] |= keep[part.triangles.first + t];
  }
  return masks;
}

// Skinned or morphed meshes, and those that another scene draws, are not stripped: what is hidden
// in this state may be visible in another.
std::set<size_t> find_meshes_to_leave(const Document& document, const Scene& scene) {
  std::set<size_t> drawn;
  for (const Part& part : scene.parts) drawn.insert(part.node);
  std::set<size_t> meshes;
  const Json& nodes = array_member(document.json, "nodes");
  for (size_t n = 0; n < nodes.size(); ++n) {
    if (!nodes[n].contains("mesh")) continue;
    const Json& primitives =
        array_member(document.element("meshes", nodes[n]["mesh"]), "primitives");
    const bool morphs =
        std::ranges::any_of(primitives, [](const Json& p) { return p.contains("targets"); });
    if (morphs || nodes[n].contains("skin") || !drawn.contains(n))
      meshes.insert(size_member(nodes[n], "mesh"));
  }
  return meshes;
}

void shrink_primitive(const Document& source, Accessors& accessors,
                      const std::vector<uint8_t>& keep, Document& document, Json& primitive) {
  const Primitive whole = read_primitive(source, accessors, primitive, {}, {});
  std::vector<uint32_t> renumbered(whole.vertex_count(), UINT32_MAX);
  std::vector<uint32_t> vertices;
  std::vector<uint32_t> indices;
  for (size_t i = 0; i < 3 * keep.size(); ++i) {
    if (keep[i / 3] == 0) continue;
    const uint32_t vertex = whole.triangles[i / 3][static_cast<int>(i % 3)];
    if (renumbered[vertex] == UINT32_MAX) {
      renumbered[vertex] = static_cast<uint32_t>(vertices.size());
      vertices.push_back(vertex);
    }
    indices.push_back(renumbered[vertex]);
  }
  for (const auto& [name, values] :
       read_all_attributes(source, accessors, primitive, whole.vertex_count())) {
    const size_t width = values.size() / whole.vertex_count();
    std::vector<float> kept;
    for (const uint32_t vertex : vertices)
      kept.insert(kept.end(), &values[vertex * width], &values[vertex * width] + width);
    Json& index = primitive["attributes"][name];
    index = add_vertex_accessor(document, source.element("accessors", index), kept, width,
                                name == "POSITION");
  }
  set_triangles(document, indices, primitive);
}

// Erases emptied (null) primitives and empty meshes. Nodes stay, since they may be referred to.
void erase_emptied(Json& json) {
  for (Json& mesh : json["meshes"])
    std::erase(mesh["primitives"].get_ref<Json::array_t&>(), Json());
  undeclare_unused_draco(json);
  std::vector<Json*> references;
  for (Json& node : json["nodes"]) {
    if (!node.contains("mesh")) continue;
    if (!json["meshes"][size_member(node, "mesh")]["primitives"].empty()) {
      references.push_back(&node["mesh"]);
      continue;
    }
    node.erase("mesh");
    remove_extension(node, kInstancing);
  }
  if (references.empty()) reject("no view sees any of it, so nothing would be left");
  keep_referenced(json, "meshes", references);
}

}  // namespace
}  // namespace gltf

Stripped strip_triangles(const Asset& asset, std::span<const uint8_t> keep) {
  return with_error_context("the source glTF", [&] {
    const gltf::Document source = gltf::parse_document(asset.glb);
    gltf::Accessors accessors(source);
    gltf::Document document = source;
    const std::set<size_t> to_leave = gltf::find_meshes_to_leave(source, asset.scene);
    Stripped stripped;
    std::vector<std::string> left;
    const bool has_pointers = gltf::declares_extension(source.json, "KHR_animation_pointer");
    for (auto& [key, own] : gltf::merge_copies(source, asset.scene, keep)) {
      // An animation pointer names a mesh by index, so no primitive may be removed entirely.
      if (has_pointers && !own.triangles.empty()) own.triangles[0] = 1;
      const auto removed = static_cast<size_t>(std::ranges::count(own.triangles, 0));
      if (removed == 0) continue;
      if (to_leave.contains(key.first)) {
        left.insert(left.end(), own.paths.begin(), own.paths.end());
        continue;
      }
      stripped.removed += removed * own.paths.size();
      gltf::Json& primitive = document.json["meshes"][key.first]["primitives"][key.second];
      if (removed == own.triangles.size()) {
        primitive = nullptr;
      } else {
        gltf::shrink_primitive(source, accessors, own.triangles, document, primitive);
      }
    }
    add_note(stripped.notes,
             "parts that are skinned, morphed or in another scene too are not stripped", left);
    gltf::erase_emptied(document.json);
    gltf::prune_unused_data(document);
    stripped.glb = gltf::write_glb(std::move(document));
    return stripped;
  });
}

}  // namespace vbake
