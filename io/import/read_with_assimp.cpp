#include <assimp/MemoryIOWrapper.h>
#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "io/gltf/nodes.h"
#include "io/import/readers.h"
#include "io/notes.h"

namespace vbake {
namespace {

template <class Vector>
std::vector<Vector> copy_vectors(const aiVector3D* values, const aiMesh& mesh) {
  std::vector<Vector> vectors;
  for (const aiVector3D& v : std::span(values, values != nullptr ? mesh.mNumVertices : 0))
    vectors.emplace_back(glm::vec3(v.x, v.y, v.z));
  return vectors;
}

ImportedMesh copy_mesh(const aiMesh& source) {
  ImportedMesh mesh{source.mName.C_Str(), source.mMaterialIndex,
                    copy_vectors<glm::dvec3>(source.mVertices, source),
                    copy_vectors<glm::vec3>(source.mNormals, source)};
  for (unsigned set = 0; source.HasTextureCoords(set); ++set)
    mesh.uv_sets.push_back(copy_vectors<glm::vec2>(source.mTextureCoords[set], source));
  for (unsigned set = 0; source.HasVertexColors(set); ++set) {
    std::vector<glm::vec4>& colors = mesh.color_sets.emplace_back();
    for (const aiColor4D& c : std::span(source.mColors[set], source.mNumVertices))
      colors.emplace_back(c.r, c.g, c.b, c.a);
  }
  for (const aiVector3D* values : {source.mTangents, source.mBitangents}) {
    if (values != nullptr) mesh.tangents.push_back(copy_vectors<glm::vec3>(values, source));
  }
  // Assimp's own validation would refuse a valid file that has one empty object.
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    mesh.face_sizes.push_back(face.mNumIndices);
    for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
      if (index >= mesh.positions.size())
        reject("index {} is out of range: there are {} vertices", index, mesh.positions.size());
      mesh.corners.push_back(index);
    }
  }
  return mesh;
}

// Assimp gives each of a node's pivots and offsets a helper node, which is folded in here. Its own
// folding moves a node's children with its geometry, and turns a post-rotation the wrong way.
void copy_node(const aiNode& source, glm::dmat4 matrix, std::vector<ImportedNode>& siblings,
               int depth) {
  if (depth > gltf::kMaxNodeDepth)
    reject("nodes are nested more than {} deep", gltf::kMaxNodeDepth);
  matrix *= glm::dmat4(glm::transpose(glm::make_mat4(&source.mTransformation.a1)));
  const std::string name = source.mName.C_Str();
  const std::span children(source.mChildren, source.mNumChildren);
  if (name.find("_$AssimpFbx$_") != std::string::npos && source.mNumMeshes == 0) {
    for (const aiNode* child : children) copy_node(*child, matrix, siblings, depth);
    return;
  }
  ImportedNode node{name, {source.mMeshes, source.mMeshes + source.mNumMeshes}, matrix};
  for (const aiNode* child : children) copy_node(*child, glm::dmat4(1), node.children, depth + 1);
  siblings.push_back(std::move(node));
}

// FBX says which of its axes point right, up and to the front. Those are glTF's x, y and z.
glm::dmat3 read_declared_axes(const aiMetadata* metadata) {
  glm::dmat3 turn(0);
  int row = 0;
  for (const std::string key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    int32_t axis = -1;
    int32_t sign = 1;
    if (metadata != nullptr && metadata->Get(key, axis)) metadata->Get(key + "Sign", sign);
    if (axis >= 0 && axis < 3) turn[axis][row] = sign < 0 ? -1 : 1;
    ++row;
  }
  return glm::determinant(turn) != 0 ? turn : glm::dmat3(1);
}

class MaterialCopier {
 public:
  explicit MaterialCopier(const aiScene& scene) : scene_(scene) {}

  ImportedMaterial copy(const aiMaterial& source) {
    ImportedMaterial material{source.Get(AI_MATKEY_NAME, name_) == AI_SUCCESS ? name_.C_Str() : ""};
    source.Get(AI_MATKEY_OPACITY, material.opacity);
    read_color(source, "$clr.diffuse", material.color);
    read_color(source, "$clr.emissive", material.emission);
    // A PBR material's diffuse colour is only a stand-in for older readers.
    read_color(source, "$clr.base", material.color);
    read_color(source, "$raw.3dsMax|main|basecolor", material.color);
    read_color(source, "$raw.3dsMax|Parameters|base_color", material.color,
               "$raw.3dsMax|Parameters|base_weight");
    read_color(source, "$raw.Maya|baseColor", material.color, "$raw.Maya|base");

    if (is_on(source, "$mat.useColorMap"))
      material.color_texture = copy_texture(source, aiTextureType_BASE_COLOR);
    if (!material.color_texture)
      material.color_texture = copy_texture(source, aiTextureType_DIFFUSE);
    if (is_on(source, "$mat.useEmissiveMap"))
      material.emission_texture = copy_texture(source, aiTextureType_EMISSION_COLOR);
    if (!material.emission_texture)
      material.emission_texture = copy_texture(source, aiTextureType_EMISSIVE);
    material.opacity_texture = copy_texture(source, aiTextureType_OPACITY);
    return material;
  }

  std::vector<std::string> with_turned_textures;

 private:
  bool is_from_blender() const {
    aiString creator;
    return scene_.mMetaData != nullptr &&
           scene_.mMetaData->Get(AI_METADATA_SOURCE_GENERATOR, creator) &&
           std::string_view(creator.C_Str()).starts_with("Blender");
  }

  static bool is_on(const aiMaterial& source, const char* key) {
    float value = 1;
    source.Get(key, 0, 0, value);
    return value != 0;
  }

  // Leaves `color` as it is if the material has no such key.
  static void read_color(const aiMaterial& source, const char* key, glm::vec3& color,
                         const char* weight_key = "") {
    aiColor3D found;
    float weight = 1;
    source.Get(weight_key, 0, 0, weight);
    if (source.Get(key, 0, 0, found) == AI_SUCCESS)
      color = glm::vec3(found.r, found.g, found.b) * weight;
  }

  std::optional<ImportedTexture> copy_texture(const aiMaterial& source, aiTextureType type) {
    aiString path;
    unsigned uv_set = 0;
    if (source.GetTexture(type, 0, &path, nullptr, &uv_set) != AI_SUCCESS) return {};
    aiUVTransform transform;
    source.Get(AI_MATKEY_UVTRANSFORM(type, 0), transform);
    if (transform.mRotation != 0) with_turned_textures.emplace_back(name_.C_Str());
    ImportedTexture texture{.file = path.C_Str(),
                            .uv_set = std::min<unsigned>(uv_set, AI_MAX_NUMBER_OF_TEXTURECOORDS),
                            .scale = {transform.mScaling.x, transform.mScaling.y},
                            .offset = {transform.mTranslation.x, transform.mTranslation.y}};
    // Blender writes the size of a tile, where the other tools write how often it repeats.
    if (is_from_blender()) texture.scale = 1.0 / texture.scale;
    if (!std::isfinite(texture.scale.x + texture.scale.y)) texture.scale = glm::dvec2(1);
    const aiTexture* inside = scene_.GetEmbeddedTexture(path.C_Str());
    if (inside != nullptr && inside->mHeight == 0) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(inside->pcData);
      texture.embedded.assign(bytes, bytes + inside->mWidth);
    }
    return texture;
  }

  const aiScene& scene_;
  aiString name_;
};

}  // namespace

ImportedScene read_with_assimp(std::string_view file, const std::string& extension,
                               std::vector<std::string>& notes) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
  const aiScene* source =
      importer.ReadFileFromMemory(file.data(), file.size(), aiProcess_GlobalScale, &extension[1]);
  if (source == nullptr) {
    std::string cause = importer.GetErrorString();
    const std::string own_name = AI_MEMORYIO_MAGIC_FILENAME + extension;
    if (const size_t at = cause.find(own_name); at != std::string::npos)
      cause.replace(at, own_name.size(), "the file");
    reject("it cannot be read: {}", cause);
  }

  ImportedScene scene;
  for (const aiMesh* mesh : std::span(source->mMeshes, source->mNumMeshes)) {
    scene.meshes.push_back(copy_mesh(*mesh));
    if (extension == ".stl") scene.meshes.back().normals.clear();  // STL has only facet normals
  }
  MaterialCopier copier(*source);
  for (const aiMaterial* material : std::span(source->mMaterials, source->mNumMaterials))
    scene.materials.push_back(copier.copy(*material));
  add_note(notes, "a texture's rotation is not read, in these materials",
           copier.with_turned_textures);
  // The root is named after the file, which should not show in the parts' paths. Only some versions
  // of Assimp put the declared axes in its matrix.
  const aiNode& root = *source->mRootNode;
  if (root.mNumMeshes > 0)
    scene.roots.push_back({"mesh", {root.mMeshes, root.mMeshes + root.mNumMeshes}});
  for (const aiNode* child : std::span(root.mChildren, root.mNumChildren))
    copy_node(*child, glm::dmat4(1), scene.roots, 1);
  scene.to_gltf_axes = read_declared_axes(source->mMetaData);
  return scene;
}

}  // namespace vbake
