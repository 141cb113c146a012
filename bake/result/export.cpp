#include "bake/result/export.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bake/result/attributes.h"
#include "bake/result/engines.h"
#include "bake/settings/outputs.h"
#include "io/bad_input.h"
#include "io/ply.h"

namespace vbake {
namespace {

// Fills in what the user has left to the engine, or to the other options.
ExportOptions complete_options(ExportOptions options, const std::set<std::string>& outputs) {
  if (options.engine && options.occlusion_texture != true && !options.pack &&
      options.colors.empty() && options.uv.empty()) {
    options.occlusion_texture = options.occlusion_texture.value_or(outputs.contains(kAo));
    if (outputs.contains(kOcclusionSh))
      options.pack = outputs.contains(kTransferSh) ? Pack::kBounce : Pack::kOcclusion;
  }
  const Importer& importer = importer_of(options.engine);
  options.axes = options.axes.value_or(importer.axes);
  options.flip_v = options.flip_v.value_or(importer.flips_v);
  options.attributes = options.attributes.value_or(
      !options.engine && options.occlusion_texture != true && !options.pack);
  return options;
}

// A PLY has no node transforms, materials, UV sets or quantised values. Most viewers show only its
// colours.
ExportOptions options_for_ply(ExportOptions options, const VertexData& data) {
  options.space = Space::kWorld;
  options.engine.reset();
  options.pack.reset();
  options.uv.clear();
  options.occlusion_texture = options.quantize = false;
  for (const char* output : {kIllumination, kAo}) {
    if (options.colors.empty() && data.contains(output)) options.colors = {output};
  }
  return options;
}

Bytes encode_as_glb(const Asset& asset, const VertexData& data, const ExportOptions& options,
                    std::vector<std::string>& notes) {
  const Importer& importer = importer_of(options.engine);
  if (!options.posed && (asset.state.is_animated() || !asset.state.poses.empty()))
    notes.emplace_back("the export is in the rest pose; --posed writes the pose that was baked");
  if (options.meshopt && !importer.reads_meshopt)
    notes.push_back(fmt::format("{} may need an add-on to read --meshopt", importer.title));
  if (options.engine && options.axes != Axes::kGltf)
    notes.push_back(fmt::format("directions are in the axes of {}{}",
                                kAxesNames.at(static_cast<size_t>(options.axes.value())),
                                options.flip_v == true ? ", and v is stored flipped" : ""));
  return add_attributes(asset, lay_out_attributes(asset, data, options, notes),
                        {.posed = options.posed,
                         .decodes_meshopt = !importer.reads_meshopt,
                         .dequantizes = !importer.reads_quantization,
                         .encodes_meshopt = options.meshopt});
}

}  // namespace

std::set<std::string> list_outputs(const VertexData& data) {
  std::set<std::string> names;
  for (const auto& [name, array] : data) names.insert(name);
  return names;
}

bool is_export_file(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".glb" || extension == ".gltf" || extension == ".ply";
}

void require_bake_format(const Path& path) {
  if (extension_of(path) != ".h5" && extension_of(path) != ".png" && !is_export_file(path))
    reject("{}: an output's name must end in .h5, .glb, .gltf, .ply or .png", path.string());
}

void validate(const ExportOptions& given, const std::set<std::string>& outputs,
              const Asset& asset) {
  const Scene& scene = asset.scene;
  if (given.posed) require_storable_pose(asset);
  const ExportOptions options = complete_options(given, outputs);
  const auto require_output = [&](const char* flag, const std::string& name) {
    if (!outputs.contains(name))
      reject("{} needs {}, and the bake has only {}", flag, name, fmt::join(outputs, ", "));
  };
  if (options.transfer) require_output("--export-transfer", kTransferSh);
  for (const std::string& name : options.uv) require_output("--uv", name);
  if (options.occlusion_texture == true) require_output("--occlusion-texture", kAo);
  if (options.pack) require_output("--pack", kOcclusionSh);
  if (options.pack == Pack::kBounce) require_output("--pack bounce", kTransferSh);
  const bool has_color = !options.colors.empty();
  if (has_color) require_output("--color", options.colors.back());
  if (has_color && output_of(options.colors.back()).is_directional())
    reject("--color takes ao or an illumination, not {}", options.colors.back());
  if (options.color_channel && !has_color) reject("--color-channel needs --color");
  const bool has_uvs = !options.uv.empty() || options.pack || options.occlusion_texture == true;
  if ((given.first_uv || given.flip_v == true) && !has_uvs)
    reject("--first-uv and --flip-v need --uv, --pack or --occlusion-texture");
  if (options.first_uv && (*options.first_uv < count_uv_sets(scene) || *options.first_uv > 64))
    reject("--first-uv must be from {}, the first set that the asset does not use, to 64",
           count_uv_sets(scene));
  const bool has_attributes =
      options.attributes == true && outputs != std::set<std::string>{kTransferSh};
  if (!has_attributes && !options.transfer && !has_color && !has_uvs)
    reject("nothing would be exported: {}see --color, --uv and --export-transfer",
           options.engine ? "--for alone needs ao or occlusion_sh; " : "");
}

Bytes encode_export(const Path& path, const Asset& asset, const VertexData& data,
                    const ExportOptions& options, std::vector<std::string>& notes) {
  const std::set<std::string> outputs = list_outputs(data);
  if (extension_of(path) == ".ply") {
    const ExportOptions own = complete_options(options_for_ply(options, data), outputs);
    return encode_ply(asset.scene, lay_out_attributes(asset, data, own, notes));
  }
  Bytes glb = encode_as_glb(asset, data, complete_options(options, outputs), notes);
  return extension_of(path) == ".gltf" ? glb_to_text(glb) : std::move(glb);
}

}  // namespace vbake
