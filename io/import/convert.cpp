#include "io/import/convert.h"

#include <glib.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/color_space.hpp>
#include <map>

#include "io/gltf/embed.h"
#include "io/gltf/nodes.h"

namespace vbake {
namespace {

using gltf::Json;

// Names in imported formats have no stated encoding, and JSON needs UTF-8.
std::string name_in_utf8(const aiString& name) {
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(name.C_Str(), -1), g_free);
  return valid.get();
}

// The importer's normal where it is valid, and otherwise the mean normal of the vertex's faces.
std::vector<glm::vec3> unit_normals(const aiMesh& mesh, const std::vector<uint32_t>& indices) {
  std::vector<glm::dvec3> sums(mesh.mNumVertices, glm::dvec3(0));
  for (size_t i = 0; i < indices.size(); i += 3) {
    const auto corner = [&](size_t c) {
      return glm::dvec3(to_glm(mesh.mVertices[indices[i + c]]));
    };
    for (size_t c = 0; c < 3; ++c)
      sums[indices[i + c]] += glm::cross(corner(1) - corner(0), corner(2) - corner(0));
  }
  std::vector<glm::vec3> normals;
  for (size_t v = 0; v < sums.size(); ++v) {
    glm::dvec3 normal = mesh.HasNormals() ? to_glm(mesh.mNormals[v]) : glm::vec3(0);
    if (!std::isnormal(glm::length(normal))) normal = sums[v];
    normals.emplace_back(std::isnormal(glm::length(normal)) ? glm::normalize(normal)
                                                            : glm::dvec3(0, 1, 0));
  }
  return normals;
}

class Converter {
 public:
  Converter(const aiScene& scene, const Conversion& conversion, const AssetFolder& folder,
            std::vector<std::string>& notes)
      : scene_(scene), conversion_(conversion), folder_(folder), notes_(notes) {}

  gltf::Document convert() {
    json_["asset"] = {{"version", "2.0"}, {"generator", "vbake"}};
    for (unsigned m = 0; m < scene_.mNumMaterials; ++m) add_material(*scene_.mMaterials[m]);
    for (unsigned m = 0; m < scene_.mNumMeshes; ++m)
      primitives_.push_back(add_primitive(*scene_.mMeshes[m]));

    // The importer's root is named after the file, which should not show in the parts' paths.
    const aiNode& root = *scene_.mRootNode;
    aiMatrix4x4 placement = root.mTransformation;
    if (conversion_.z_up)
      placement = aiMatrix4x4(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1) * placement;
    Json roots = Json::array();
    if (root.mNumMeshes > 0) roots.push_back(add_node(root, "mesh", placement, {}));
    for (const aiNode* child : std::span(root.mChildren, root.mNumChildren))
      roots.push_back(add_tree(*child, placement * child->mTransformation, 1));
    json_["scenes"][0]["nodes"] = roots;
    json_["scene"] = 0;
    json_["buffers"][0]["byteLength"] = document_.binary.size();
    return std::move(document_);
  }

 private:
  size_t add_tree(const aiNode& node, const aiMatrix4x4& matrix, int depth) {
    if (depth > gltf::kMaxNodeDepth)
      reject("nodes are nested more than {} deep", gltf::kMaxNodeDepth);
    std::vector<size_t> children;
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      children.push_back(add_tree(*child, child->mTransformation, depth + 1));
    return add_node(node, name_in_utf8(node.mName), matrix, children);
  }

  size_t add_node(const aiNode& source, const std::string& name, aiMatrix4x4 matrix,
                  const std::vector<size_t>& children) {
    Json node = {{"name", name}};
    if (matrix != aiMatrix4x4())
      node["matrix"] = std::vector<float>(matrix.Transpose()[0], matrix[0] + 16);
    if (!children.empty()) node["children"] = children;
    Json mesh;
    for (const unsigned m : std::span(source.mMeshes, source.mNumMeshes)) {
      if (primitives_[m].is_null()) continue;
      mesh["name"] = name_in_utf8(scene_.mMeshes[m]->mName);
      mesh["primitives"].push_back(primitives_[m]);
    }
    if (!mesh.is_null()) node["mesh"] = gltf::push(json_["meshes"], mesh);
    return gltf::push(json_["nodes"], node);
  }

  // Returns null if the mesh has no triangles.
  Json add_primitive(const aiMesh& mesh) {
    std::vector<uint32_t> indices;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices == 3) indices.insert(indices.end(), face.mIndices, face.mIndices + 3);
    }
    if (indices.empty()) return {};
    Json attributes;
    attributes["POSITION"] =
        document_.add_position_accessor({&mesh.mVertices[0].x, size_t{3} * mesh.mNumVertices});
    const std::vector<glm::vec3> normals = unit_normals(mesh, indices);
    attributes["NORMAL"] = document_.add_float_accessor({&normals[0].x, 3 * normals.size()}, 3);
    const bool textured = textured_[mesh.mMaterialIndex];
    for (unsigned set = 0; mesh.HasTextureCoords(set) || (textured && set == 0); ++set) {
      std::vector<float> uv(size_t{2} * mesh.mNumVertices);
      for (size_t v = 0; v < mesh.mNumVertices && mesh.HasTextureCoords(set); ++v) {
        uv[2 * v] = mesh.mTextureCoords[set][v].x;
        uv[2 * v + 1] = 1 - mesh.mTextureCoords[set][v].y;  // glTF's V axis runs down
      }
      attributes[fmt::format("TEXCOORD_{}", set)] = document_.add_float_accessor(uv, 2);
    }
    if (conversion_.colors && mesh.HasVertexColors(0)) {
      std::vector<glm::vec4> colors;
      for (const aiColor4D& c : std::span(mesh.mColors[0], mesh.mNumVertices))
        colors.push_back(
            glm::convertSRGBToLinear(glm::clamp(glm::vec4(c.r, c.g, c.b, c.a), 0.0F, 1.0F)));
      attributes["COLOR_0"] = document_.add_float_accessor({&colors[0].x, 4 * colors.size()}, 4);
    }
    return {{"attributes", attributes},
            {"indices", document_.add_index_accessor(indices)},
            {"material", mesh.mMaterialIndex}};
  }

  bool has_vertex_colors() const {
    return std::ranges::any_of(std::span(scene_.mMeshes, scene_.mNumMeshes),
                               [](const aiMesh* mesh) { return mesh->HasVertexColors(0); });
  }

  void add_material(const aiMaterial& source) {
    aiColor3D color(1);
    aiColor3D emissive(0);
    float opacity = 1;
    aiString name;
    source.Get(AI_MATKEY_NAME, name);
    source.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    source.Get(AI_MATKEY_COLOR_EMISSIVE, emissive);
    source.Get(AI_MATKEY_OPACITY, opacity);
    // MeshLab and others write "Tr 1" for a solid material, which by the format is invisible.
    if (opacity == 0) {
      opacity = 1;
      notes_.push_back(fmt::format("material \"{}\" has an opacity of 0, and is taken as solid",
                                   name_in_utf8(name)));
    }
    if (name == aiString(AI_DEFAULT_MATERIAL_NAME) && conversion_.colors && has_vertex_colors())
      color = aiColor3D(1);
    Json material = {{"name", name_in_utf8(name)}, {"doubleSided", true}};
    Json base = {{"metallicFactor", 0}};
    // In imported formats a texture replaces the colour, which some tools then write as black.
    if (add_texture(source, aiTextureType_DIFFUSE, base, "baseColorTexture")) color = aiColor3D(1);
    if (add_texture(source, aiTextureType_EMISSIVE, material, "emissiveTexture") &&
        emissive.IsBlack())
      emissive = aiColor3D(1);
    textured_.push_back(base.contains("baseColorTexture") || material.contains("emissiveTexture"));
    const glm::vec4 factor = glm::clamp(glm::vec4(color.r, color.g, color.b, opacity), 0.0F, 1.0F);
    base["baseColorFactor"] = {factor.r, factor.g, factor.b, factor.a};
    material["pbrMetallicRoughness"] = base;
    if (source.GetTextureCount(aiTextureType_OPACITY) > 0) {
      material["alphaMode"] = "MASK";
      notes_.push_back(
          fmt::format("material \"{}\" is cut out by its colour texture's alpha; its opacity "
                      "texture is not read",
                      name_in_utf8(name)));
    }
    if (opacity < 1) material["alphaMode"] = "BLEND";

    const float strength = std::max({emissive.r, emissive.g, emissive.b, 1.0F});
    const glm::vec3 tint = glm::max(glm::vec3(emissive.r, emissive.g, emissive.b) / strength, 0.0F);
    material["emissiveFactor"] = {tint.r, tint.g, tint.b};
    if (strength > 1) {
      json_["extensionsUsed"] = {"KHR_materials_emissive_strength"};
      material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] = strength;
    }
    json_["materials"].push_back(material);
  }

  // Returns whether the material has such a texture and its image was found.
  bool add_texture(const aiMaterial& source, aiTextureType type, Json& owner, const char* key) {
    aiString path;
    std::array<aiTextureMapMode, 3> wrap{};
    if (source.GetTexture(type, 0, &path, nullptr, nullptr, nullptr, nullptr, wrap.data()) !=
        AI_SUCCESS)
      return false;
    const auto code = [](aiTextureMapMode mode) {
      return mode == aiTextureMapMode_Clamp ? 33071 : 10497;
    };
    const size_t sampler =
        gltf::push(json_["samplers"], {{"wrapS", code(wrap[0])}, {"wrapT", code(wrap[1])}});
    if (!images_.contains(path.C_Str())) images_[path.C_Str()] = add_image(path.C_Str());
    const auto [image, found] = images_[path.C_Str()];
    owner[key]["index"] = gltf::push(json_["textures"], {{"source", image}, {"sampler", sampler}});
    return found;
  }

  std::pair<size_t, bool> add_image(std::string name) {
    const aiTexture* inside = scene_.GetEmbeddedTexture(name.c_str());
    std::replace(name.begin(), name.end(), '\\', '/');
    // An absolute path is from the author's machine, so look for the image beside the asset.
    const bool full = name.starts_with('/') || name.find(':') != std::string::npos;
    if (full && (name[0] != '/' || !folder_.holds(name))) name = Path(name).filename();
    const size_t index = gltf::push(json_["images"], {{"uri", gltf::uri_of_file(name)}});
    if (inside == nullptr || inside->mHeight > 0)
      return {index, std::filesystem::is_regular_file(folder_.resolve(name))};
    const auto* bytes = reinterpret_cast<const uint8_t*>(inside->pcData);
    try {
      gltf::set_image_bytes(document_, index, {bytes, bytes + inside->mWidth});
      return {index, true};
    } catch (const BadInput& problem) {
      notes_.push_back(fmt::format("its embedded image {} is left out: {}", index, problem.what()));
      return {index, false};
    }
  }

  const aiScene& scene_;
  const Conversion& conversion_;
  const AssetFolder& folder_;
  std::vector<std::string>& notes_;
  gltf::Document document_;
  Json& json_ = document_.json;
  std::vector<Json> primitives_;
  std::vector<bool> textured_;  // by material
  std::map<std::string, std::pair<size_t, bool>> images_;
};

}  // namespace

gltf::Document convert_scene(const aiScene& scene, const Conversion& conversion,
                             const AssetFolder& folder, std::vector<std::string>& notes) {
  return Converter(scene, conversion, folder, notes).convert();
}

}  // namespace vbake
