#include "io/asset.h"

#include "io/gltf/embed.h"
#include "io/gltf/flatten.h"
#include "io/gltf/unbake.h"
#include "io/import/import.h"

namespace vbake {
namespace {

gltf::Document read_document(const Path& path, const Bytes& bytes, const LoadOptions& options,
                             const AssetFolder& folder, std::vector<std::string>& notes) {
  const std::string extension = extension_of(path);
  if (extension == ".obj" || extension == ".ply" || extension == ".stl" || extension == ".fbx")
    return import_document(path, bytes, options, folder, notes);
  if (!is_gltf_file(path))
    reject("an asset's name must end in .gltf, .glb, .obj, .ply, .stl or .fbx");
  if (options.z_up) reject("glTF always has Y up, so --up does not apply; turn it with a pose");
  if (options.scale != 1) reject("glTF is always in metres, so --scale does not apply");
  return gltf::parse_document(bytes);
}

}  // namespace

bool is_gltf_file(const Path& path) {
  return extension_of(path) == ".gltf" || extension_of(path) == ".glb";
}

bool states_units(const Path& path) { return is_gltf_file(path) || extension_of(path) == ".fbx"; }

Asset load_asset(const Path& path, const LoadOptions& options) {
  Bytes bytes = extension_of(path) == ".glb" ? gltf::read_embeddable_file(path) : read_file(path);
  return with_error_context(path.string(), [&] {
    const AssetFolder folder(path.parent_path(), options.root.value_or(path.parent_path()));
    std::vector<std::string> notes;
    const bool is_rounded = is_read_as_floats(path, bytes);
    gltf::Document document = read_document(path, std::exchange(bytes, {}), options, folder, notes);
    gltf::require_supported_extensions(document);
    gltf::embed_resources(document, folder, notes);
    gltf::remove_earlier_bake(document);
    Scene scene = gltf::flatten(document, options.state);
    scene.notes.insert(scene.notes.begin(), notes.begin(), notes.end());
    if (is_rounded) note_rounded_positions(scene);
    return Asset{std::move(scene), gltf::write_glb(std::move(document)), folder.resolved(),
                 options.state};
  });
}

Asset load_meshes(const ImportedScene& meshes, const LoadOptions& options) {
  std::vector<std::string> notes;
  gltf::Document document = import_meshes(meshes, options, notes);
  Scene scene = gltf::flatten(document, options.state);
  scene.notes.insert(scene.notes.begin(), notes.begin(), notes.end());
  return {std::move(scene), gltf::write_glb(std::move(document)), {}, options.state};
}

Asset reload_asset(const Bytes& glb, const AssetState& state) {
  return with_error_context("its source", [&] {
    gltf::Document document = gltf::parse_document(glb);
    gltf::check_buffer_views(document);
    return Asset{gltf::flatten(document, state), glb, {}, state};
  });
}

}  // namespace vbake
