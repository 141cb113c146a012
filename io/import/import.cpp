#include "io/import/import.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <assimp/Importer.hpp>
#include <map>
#include <set>

#include "io/import/convert.h"
#include "io/import/join_vertices.h"
#include "io/import/smooth_normals.h"
#include "io/ply.h"

namespace vbake {
namespace {

// Serves the asset and the files that it names, from the allowed folder alone.
class ConfinedFiles : public Assimp::IOSystem {
 public:
  ConfinedFiles(const AssetFolder& folder, const std::string& name, Bytes bytes) : folder_(folder) {
    files_[name] = std::move(bytes);
  }

  bool Exists(const char* name) const override { return files_.contains(name); }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (!files_.contains(name)) {
      if (!folder_.holds(name)) refused = name;
      if (!folder_.holds(name) || !std::filesystem::is_regular_file(folder_.resolve(name))) {
        missing.push_back(name);
        return nullptr;
      }
      files_[name] = read_file(folder_.resolve(name));
    }
    const Bytes& bytes = files_[name];
    const size_t mark = as_text(bytes).starts_with("\xEF\xBB\xBF") ? 3 : 0;
    return new Assimp::MemoryIOStream(bytes.data() + mark, bytes.size() - mark);
  }

  bool found_other_files() const { return files_.size() > 1; }

  std::vector<std::string> missing;
  std::string refused;

 private:
  const AssetFolder& folder_;
  std::map<std::string, Bytes> files_;
};

unsigned steps_for(const std::string& extension) {
  unsigned steps = aiProcess_Triangulate | aiProcess_GlobalScale;
  if (extension == ".stl") steps |= aiProcess_DropNormals;  // STL has only facet normals
  return steps;
}

// Stands in for Assimp's validation, which refuses a valid file that has one empty object.
void require_indices_in_range(const aiScene& scene) {
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices == 0) reject("it is truncated or damaged: a face has no corners");
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index >= mesh->mNumVertices)
          reject("index {} is out of range: there are {} vertices", index, mesh->mNumVertices);
      }
    }
  }
}

}  // namespace

gltf::Document import_document(const Path& path, Bytes bytes, const LoadOptions& options,
                               const AssetFolder& folder, std::vector<std::string>& notes) {
  const std::string extension = extension_of(path);
  if (bytes.empty()) reject("the file is empty");
  if (as_text(bytes).starts_with("\xFF\xFE") || as_text(bytes).starts_with("\xFE\xFF"))
    reject("it is saved as UTF-16; save it as UTF-8");
  if (extension == ".ply") require_whole_ply(bytes);
  const bool baked_colors = extension == ".ply" && is_baked_ply(bytes);
  const std::string name = path.stem().string() + extension;

  Assimp::Importer importer;
  auto* files = new ConfinedFiles(folder, name, std::move(bytes));
  importer.SetIOHandler(files);  // the importer takes ownership
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  const aiScene* scene = importer.ReadFile(name, 0);
  if (!files->refused.empty()) folder.resolve(files->refused);
  if (scene != nullptr) {
    require_indices_in_range(*scene);
    scene = importer.ApplyPostProcessing(steps_for(extension));
  }
  if (scene == nullptr) reject("it cannot be read: {}", importer.GetErrorString());
  for (aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    if (extension == ".ply") break;  // it keeps its vertices, so none can be split at a crease
    if (!mesh->HasNormals()) add_smooth_normals(*mesh, options.crease_degrees);
    join_vertices(*mesh);
  }
  if (!files->missing.empty() && !files->found_other_files())
    notes.push_back(fmt::format("\"{}\" is missing, so its materials are grey", files->missing[0]));
  return convert_scene(*scene, {options.z_up, !baked_colors}, folder, notes);
}

}  // namespace vbake
