// Flattens a glTF document into a Scene.
#include <array>
#include <cmath>
#include <set>

#include "io/gltf/embed.h"
#include "io/gltf/gltf.h"
#include "io/gltf/materials.h"
#include "io/gltf/skin.h"

namespace vbake::gltf {
namespace {

// Read here, or with no bearing on the geometry and the base colour factor.
constexpr std::array kAcceptedExtensions{kDraco,
                                         kMeshopt,
                                         kInstancing,
                                         "KHR_mesh_quantization",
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
                                         "KHR_materials_unlit",
                                         "KHR_materials_variants",
                                         "KHR_materials_volume",
                                         "KHR_texture_basisu",
                                         "KHR_texture_transform",
                                         "KHR_xmp_json_ld",
                                         "MSFT_texture_dds"};

// Areas are products of four lengths before their root is taken, and must fit a double.
constexpr double kMaxCoordinate = 1e60;

void require_supported_extensions(const Document& document) {
  for (const Json& entry : array_member(document.json, "extensionsRequired")) {
    const auto name = entry.get<std::string>();
    if (std::count(kAcceptedExtensions.begin(), kAcceptedExtensions.end(), name) == 0) {
      reject("it requires the extension {}, which is not supported", name);
    }
  }
}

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
  Flattener(const Document& document, Scene& scene)
      : document_(document), accessors_(document), tree_(read_node_tree(document)), scene_(scene) {}

  void add_nodes() {
    for (const NodeTree::Visit& visit : tree_.drawn) {
      within(fmt::format("part \"{}\"", visit.path), [&] { add_node(visit); });
    }
    note("points, lines or primitives without positions are skipped", skipped_);
    note("zero or NaN normals are replaced by those of their triangles", mended_);
  }

 private:
  void note(const char* what, const std::vector<std::string>& paths) {
    if (paths.empty()) return;
    const std::string others =
        paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "";
    scene_.notes.push_back(fmt::format("{}: \"{}\"{}", what, paths[0], others));
  }

  void add_node(const NodeTree::Visit& visit) {
    const Json& node = document_.element("nodes", visit.node);
    const Json& mesh = document_.element("meshes", node.at("mesh"));
    const Json& sources = array_member(mesh, "primitives");
    const auto weights =
        array_member(node.contains("weights") ? node : mesh, "weights").get<std::vector<double>>();
    const auto suffix = [](char mark, size_t index, size_t count) {
      return count > 1 ? fmt::format("{}{}", mark, index) : "";
    };

    std::map<uint32_t, Primitive> primitives;
    for (uint32_t p = 0; p < sources.size(); ++p) {
      if (has_surface(sources[p])) {
        primitives[p] = read_primitive(document_, accessors_, sources[p], weights);
      } else {
        skipped_.push_back(visit.path + suffix(':', p, sources.size()));
      }
    }

    std::vector<Placement> instances = read_instances(accessors_, node);
    if (instances.empty()) instances.emplace_back();
    require_room(primitives, instances.size());
    for (uint32_t i = 0; i < instances.size(); ++i) {
      for (const auto& [p, primitive] : primitives) {
        Part part;
        part.path = make_unique(visit.path + suffix('@', i, instances.size()) +
                                suffix(':', p, sources.size()));
        part.mesh = mesh.value("name", "");
        part.material = material_of(sources[p]);
        part.world = tree_.world[visit.node] * instances[i].matrix();
        part.node = visit.node;
        part.instance = i;
        part.primitive = p;
        add_part(std::move(part), node, primitive);
      }
    }
  }

  void require_room(const std::map<uint32_t, Primitive>& primitives, size_t instances) const {
    size_t vertices = scene_.positions.size();
    size_t triangles = scene_.triangles.size();
    for (const auto& [index, primitive] : primitives) {
      vertices += instances * primitive.vertex_count();
      triangles += instances * primitive.triangles.size();
    }
    if (std::max(vertices, triangles) > kMaxElements) {
      reject("the scene has more than {} vertices or triangles", kMaxElements);
    }
  }

  // Names may themselves hold the marks that paths are made with.
  std::string make_unique(const std::string& wanted) {
    std::string path = wanted;
    for (int copy = 1; !paths_.insert(path).second; ++copy)
      path = fmt::format("{}#{}", wanted, copy);
    return path;
  }

  uint32_t material_of(const Json& primitive) const {
    if (!primitive.contains("material")) return static_cast<uint32_t>(scene_.materials.size() - 1);
    document_.element("materials", primitive.at("material"));
    return primitive.at("material").get<uint32_t>();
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
      const glm::dmat3 linear =
          part.skinning.empty() ? glm::dmat3(part.world) : glm::dmat3(part.skinning[triangle.x]);
      if (glm::determinant(linear) < 0) std::swap(triangle.y, triangle.z);
      scene_.triangles.push_back(triangle + part.vertices.first);
    }
    if (fill_missing_normals(scene_, part) > 0 && !part.flat) mended_.push_back(part.path);
    scene_.parts.push_back(std::move(part));
  }

  const Document& document_;
  Accessors accessors_;
  NodeTree tree_;
  Scene& scene_;
  std::set<std::string> paths_;
  std::vector<std::string> skipped_;
  std::vector<std::string> mended_;
};

}  // namespace
}  // namespace vbake::gltf

namespace vbake {

Asset load_gltf(const Path& path, const std::optional<Path>& root) {
  Bytes bytes = read_file(path);
  return gltf::within(path.string(), [&] {
    gltf::Document document = gltf::parse_document(std::exchange(bytes, {}));
    gltf::require_supported_extensions(document);
    Scene scene;
    gltf::embed_resources(document, path.parent_path(), root.value_or(path.parent_path()),
                          scene.notes);
    scene.materials = gltf::read_materials(document, scene.notes);
    gltf::Flattener(document, scene).add_nodes();
    if (scene.triangles.empty()) reject("its scene has no triangles");
    if (measure_bounds(scene).diagonal() == 0) reject("its scene has no triangles with an area");
    return Asset{std::move(scene), gltf::write_glb(std::move(document))};
  });
}

}  // namespace vbake
