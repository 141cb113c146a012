#include "io/asset.h"

#include "io/gltf/embed.h"
#include "io/gltf/flatten.h"
#include "io/gltf/unbake.h"
#include "io/import/import.h"

namespace vbake {
namespace {

gltf::Document read_document(const Path& path, Bytes bytes, const LoadOptions& options,
                             const AssetFolder& folder, std::vector<std::string>& notes) {
  const std::string extension = extension_of(path);
  if (extension == ".obj" || extension == ".ply" || extension == ".stl" || extension == ".fbx")
    return import_document(path, std::move(bytes), options, folder, notes);
  if (!is_gltf_file(path))
    reject("an asset's name must end in .gltf, .glb, .obj, .ply, .stl or .fbx");
  if (options.z_up) reject("glTF always has Y up, so --up does not apply; turn it with a pose");
  return gltf::parse_document(bytes);
}

}  // namespace

bool is_gltf_file(const Path& path) {
  return extension_of(path) == ".gltf" || extension_of(path) == ".glb";
}

Asset load_asset(const Path& path, const LoadOptions& options) {
  Bytes bytes = read_file(path);
  return with_error_context(path.string(), [&] {
    const AssetFolder folder(path.parent_path(), options.root.value_or(path.parent_path()));
    std::vector<std::string> notes;
    gltf::Document document = read_document(path, std::move(bytes), options, folder, notes);
    gltf::require_supported_extensions(document);
    gltf::embed_resources(document, folder, notes);
    gltf::remove_earlier_bake(document);
    Scene scene = gltf::flatten(document, options.state);
    scene.notes.insert(scene.notes.begin(), notes.begin(), notes.end());
    return Asset{std::move(scene), gltf::write_glb(std::move(document)), folder.resolved()};
  });
}

Asset reload_asset(const Bytes& glb, const AssetState& state) {
  return with_error_context("its source", [&] {
    gltf::Document document = gltf::parse_document(glb);
    gltf::check_buffer_views(document);
    return Asset{gltf::flatten(document, state), glb};
  });
}

}  // namespace vbake
