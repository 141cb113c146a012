#include "io/gltf/flatten.h"

#include <array>
#include <cmath>
#include <set>

#include "io/gltf/animation.h"
#include "io/gltf/cameras.h"
#include "io/gltf/lamps.h"
#include "io/gltf/limits.h"
#include "io/gltf/materials.h"
#include "io/gltf/skin.h"
#include "io/notes.h"

namespace vbake::gltf {
namespace {

// Extensions that are either implemented or have no effect on diffuse lighting.
constexpr std::array kAcceptedExtensions{kDraco,
                                         kMeshoptNames[0],
                                         kMeshoptNames[1],
                                         kInstancing,
                                         kQuantization,
                                         kUnlit,
                                         "EXT_texture_avif",
                                         "EXT_texture_webp",
                                         "KHR_animation_pointer",
                                         "KHR_lights_punctual",
                                         "KHR_materials_anisotropy",
                                         "KHR_materials_clearcoat",
                                         "KHR_materials_diffuse_transmission",
                                         "KHR_materials_dispersion",
                                         "KHR_materials_emissive_strength",
                                         "KHR_materials_ior",
                                         "KHR_materials_iridescence",
                                         "KHR_materials_pbrSpecularGlossiness",
                                         "KHR_materials_sheen",
                                         "KHR_materials_specular",
                                         "KHR_materials_transmission",
                                         "KHR_materials_variants",
                                         "KHR_materials_volume",
                                         "KHR_node_visibility",
                                         "KHR_texture_basisu",
                                         "KHR_texture_transform",
                                         "KHR_xmp_json_ld",
                                         "MSFT_lod",
                                         "MSFT_texture_dds"};

// Areas are products of four lengths before their root is taken, and must fit a double.
constexpr double kMaxCoordinate = 1e60;

// The inverse transpose up to a positive factor, and still defined where a scale is zero.
glm::dmat3 normal_matrix(const glm::dmat3& m) {
  const glm::dmat3 cofactors(glm::cross(m[1], m[2]), glm::cross(m[2], m[0]),
                             glm::cross(m[0], m[1]));
  return glm::determinant(m) < 0 ? -cofactors : cofactors;
}

glm::dvec3 vector_at(const std::vector<float>& values, size_t vertex) {
  return {values[3 * vertex], values[3 * vertex + 1], values[3 * vertex + 2]};
}

class Flattener {
 public:
  Flattener(const Document& document, const AssetState& state, Scene& scene)
      : document_(document),
        accessors_(document),
        tree_(read_node_tree(document, state)),
        materials_(document, accessors_, state.variant, scene),
        scene_(scene) {}

  void add_nodes() {
    require_within_limits(document_, tree_);
    std::vector<const NodeTree::Visit*> drawn;
    std::vector<const Json*> nodes;
    for (const NodeTree::Visit& visit : tree_.visits) {
      if (visit.is_hidden || !document_.element("nodes", visit.node).contains("mesh")) continue;
      drawn.push_back(&visit);
      nodes.push_back(&document_.element("nodes", visit.node));
    }
    accessors_.decode_draco_meshes(nodes);
    for (const NodeTree::Visit* visit : drawn)
      with_error_context(fmt::format("part \"{}\"", visit->path), [&] { add_node(*visit); });
    pad_attributes(scene_);
    scene_.lamps = read_lamps(document_, tree_);
    scene_.cameras = read_cameras(document_, tree_);
    add_note(scene_.notes, "points, lines or primitives without positions are skipped", skipped_);
    add_note(scene_.notes, "zero or NaN normals are replaced by those of their triangles",
             repaired_normals_);
    add_note(scene_.notes, "a texture has no UV set here, so its corner is used", missing_uvs_);
    add_note(scene_.notes, "names that have a NUL in them end there", list_names_with_nul());
  }

 private:
  std::vector<std::string> list_names_with_nul() const {
    std::vector<std::string> names;
    for (const char* kind : {"nodes", "meshes", "materials"}) {
      for (const Json& named : array_member(document_.json, kind)) {
        if (named.contains("name") && named["name"].is_string() && named["name"] != name_of(named))
          names.push_back(name_of(named));
      }
    }
    return names;
  }

  std::set<size_t> uv_sets_of(uint32_t material) const {
    std::set<size_t> sets;
    for (size_t slot = 0; slot < kTextureSlots; ++slot) {
      if (scene_.materials[material].textures[slot])
        sets.insert(materials_.uv_source(material, slot).set);
    }
    return sets;
  }

  // The accessors here read no MAT2 or MAT3, whose columns are padded.
  bool has_small_matrices(const Json& primitive) const {
    const Json& accessors = array_member(document_.json, "accessors");
    return std::ranges::any_of(primitive.at("attributes"), [&](const Json& index) {
      if (!index.is_number_unsigned() || index >= accessors.size()) return false;
      const Json type = accessors[index.get<size_t>()].value("type", Json());
      return type == "MAT2" || type == "MAT3";
    });
  }

  void add_node(const NodeTree::Visit& visit) {
    const Json& node = document_.element("nodes", visit.node);
    const Json& mesh = document_.element("meshes", node.at("mesh"));
    const Json& sources = array_member(mesh, "primitives");
    const Json& weighted = node.contains("weights") ? node : mesh;
    const auto weights =
        numbers_member(weighted, "weights", array_member(weighted, "weights").size());
    const auto suffix = [](char mark, size_t index, size_t count) {
      return count > 1 ? fmt::format("{}{}", mark, index) : "";
    };

    std::map<uint32_t, Primitive> primitives;
    for (uint32_t p = 0; p < sources.size(); ++p) {
      if (has_surface(sources[p])) {
        primitives[p] = read_primitive(document_, accessors_, sources[p], weights,
                                       uv_sets_of(materials_.add(sources[p])));
      } else {
        skipped_.push_back(visit.path + suffix(':', p, sources.size()));
      }
    }

    std::vector<Placement> instances = read_instances(accessors_, node);
    if (instances.empty()) instances.emplace_back();

    for (uint32_t i = 0; i < instances.size(); ++i) {
      for (const auto& [p, primitive] : primitives) {
        Part part;
        part.path = make_unique(visit.path + suffix('@', i, instances.size()) +
                                suffix(':', p, sources.size()));
        part.mesh = name_of(mesh);
        part.material = materials_.add(sources[p]);
        part.levels = visit.levels;
        part.may_change = visit.is_animated || node.contains("skin") ||
                          sources[p].contains("targets") ||
                          materials_.has_transparent_variant(sources[p]);
        part.world = tree_.world[visit.node] * instances[i].matrix();
        part.is_refinable = !has_small_matrices(sources[p]);
        part.node = visit.node;
        part.instance = i;
        part.primitive = p;
        add_part(std::move(part), node, primitive);
      }
    }
  }

  // Paths can collide, because node names may contain the separators that paths are made with.
  std::string make_unique(const std::string& wanted) {
    std::string path = wanted;
    for (int copy = 1; !paths_.insert(path).second; ++copy)
      path = fmt::format("{}#{}", wanted, copy);
    return path;
  }

  void add_colors_and_uvs(Part& part, const Primitive& primitive) {
    part.uv_sets = primitive.uv_set_count;
    part.has_colors = !primitive.colors.empty();
    if (part.has_colors) scene_.colors.resize(part.vertices.first, glm::vec4(1));
    scene_.colors.insert(scene_.colors.end(), primitive.colors.begin(), primitive.colors.end());
    for (size_t slot = 0; slot < kTextureSlots; ++slot) {
      if (!scene_.materials[part.material].textures[slot]) continue;
      const auto& [set, transform] = materials_.uv_source(part.material, slot);
      std::vector<glm::vec2>& uvs = scene_.uvs[slot];
      uvs.resize(part.vertices.end(), glm::vec2(0));
      if (!primitive.uv_sets.contains(set)) {
        missing_uvs_.push_back(part.path);
        continue;
      }
      const std::vector<float>& stored = primitive.uv_sets.at(set);
      for (size_t v = 0; v < part.vertices.count; ++v) {
        const glm::vec2 uv = transform * glm::vec3(stored[2 * v], stored[2 * v + 1], 1);
        if (std::isfinite(uv.x + uv.y)) uvs[part.vertices.first + v] = uv;
      }
    }
  }

  void add_vertex(const Primitive& primitive, size_t v, const glm::dmat4& world,
                  const glm::dmat3& for_normals) {
    const glm::dvec3 position(world * glm::dvec4(vector_at(primitive.positions, v), 1));
    if (!(glm::length(position) < kMaxCoordinate)) {
      reject("the position of vertex {} is NaN, infinite or beyond {}", v, kMaxCoordinate);
    }
    const glm::dvec3 normal =
        primitive.normals.empty() ? glm::dvec3(0) : for_normals * vector_at(primitive.normals, v);
    const double length = glm::length(normal);
    scene_.positions.push_back(position);
    scene_.normals.emplace_back(length > 0 && std::isfinite(length) ? normal / length
                                                                    : glm::dvec3(0));
  }

  void add_part(Part part, const Json& node, const Primitive& primitive) {
    if (primitive.vertex_count() == 0) return;
    part.flat = primitive.normals.empty();
    part.vertices = {static_cast<uint32_t>(scene_.positions.size()),
                     static_cast<uint32_t>(primitive.vertex_count())};
    part.triangles = {static_cast<uint32_t>(scene_.triangles.size()),
                      static_cast<uint32_t>(primitive.triangles.size())};

    if (node.contains("skin") && !primitive.influences.empty()) {
      // glTF places a skinned mesh by its joints alone.
      part.world = glm::dmat4(1);
      const Json& skin = document_.element("skins", node.at("skin"));
      const auto blends = blend_joints(document_, accessors_, tree_, skin, primitive);
      for (size_t v = 0; v < blends.size(); ++v) {
        add_vertex(primitive, v, blends[v], normal_matrix(blends[v]));
        part.skinning.emplace_back(glm::dmat3(blends[v]));
      }
    } else {
      const glm::dmat3 for_normals = normal_matrix(part.world);
      for (size_t v = 0; v < part.vertices.count; ++v)
        add_vertex(primitive, v, part.world, for_normals);
    }

    for (glm::uvec3 triangle : primitive.triangles) {
      if (part.mirrors(triangle.x)) std::swap(triangle.y, triangle.z);
      scene_.triangles.push_back(triangle + part.vertices.first);
    }
    add_colors_and_uvs(part, primitive);
    if (fill_missing_normals(scene_, part) > 0 && !part.flat)
      repaired_normals_.push_back(part.path);
    scene_.parts.push_back(std::move(part));
  }

  const Document& document_;
  Accessors accessors_;
  NodeTree tree_;
  MaterialReader materials_;
  Scene& scene_;
  std::set<std::string> paths_;
  std::vector<std::string> skipped_;
  std::vector<std::string> repaired_normals_;
  std::vector<std::string> missing_uvs_;
};

}  // namespace

bool is_known_extension(const Json& name) {
  return name.is_string() && std::ranges::count(kAcceptedExtensions, name.get<std::string>()) > 0;
}

void require_supported_extensions(const Document& document) {
  for (const Json& name : array_member(document.json, "extensionsRequired")) {
    if (!name.is_string()) reject("\"extensionsRequired\" must list names");
    if (!is_known_extension(name))
      reject("it requires the extension {}, which is not supported", name.get<std::string>());
  }
}

Scene flatten(Document& document, const AssetState& state) {
  std::optional<Json> at_rest;
  if (state.is_animated())
    at_rest = std::exchange(document.json["nodes"], animate_nodes(document, state));
  Scene scene;
  Flattener(document, state, scene).add_nodes();
  if (at_rest) document.json["nodes"] = *at_rest;
  if (scene.triangles.empty()) reject("its scene has no triangles");
  const auto has_area = [&](glm::uvec3 t) { return area_vector(scene, t) != glm::dvec3(0); };
  if (std::ranges::none_of(scene.triangles, has_area))
    reject("its scene has no triangles with an area");
  return scene;
}

}  // namespace vbake::gltf
