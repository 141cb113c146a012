#include "commands/export.h"

#include <list>

#include "bake/render/contact_sheet.h"
#include "io/bad_input.h"
#include "io/temporary.h"

namespace vbake {
namespace {

void write_result_as(const Result& result, const std::vector<Path>& outputs,
                     const ExportOptions& options, std::vector<std::string>& notes) {
  std::optional<Restored> restored;
  std::list<StagedFile> staged;
  for (const Path& output : outputs) {
    const Path& path = staged.emplace_back(output).path();
    if (extension_of(output) == ".h5") {
      write_result(path, result.content());
      continue;
    }
    if (!restored) restored = restore_asset(result);
    const auto& [asset, looks] = *restored;
    if (is_export_file(output)) {
      validate(options, list_outputs(result.data), asset);
      write_file(path, encode_export(output, asset, result.data, options, notes));
    } else {
      write_file(path,
                 encode_png(render_preview(prepare_scene(asset.scene, looks), result.data, looks)));
    }
  }
  for (StagedFile& file : staged) file.commit();
}

}  // namespace

std::vector<std::string> export_result(const Result& result, const ExportRequest& request) {
  for (const Path& output : request.outputs) {
    if (!is_export_file(output))
      reject("{}: an export's name must end in .glb, .gltf or .ply", output.string());
  }
  require_outputs(request.outputs, {result.path});
  std::vector<std::string> notes;
  write_result_as(result, request.outputs, request.options, notes);
  return notes;
}

std::vector<std::string> relight_result(Result& result, RelightRequest request) {
  Relighting& relighting = request.relighting;
  relighting.keep_sky = !relighting.lights.given.contains("sky");
  if (relighting.keep_sky && !relighting.has_gains())
    reject("name a sky or a scale, as in: vbake relight car.h5 --sky dusk.hdr -o dusk.h5");
  if (relighting.keep_sky && (!relighting.lights.given.empty() || relighting.window != 0))
    reject("--sky-rotation, --sky-intensity and --window need --sky");
  load_sky_picture(relighting.lights);
  std::ranges::for_each(request.outputs, require_bake_format);
  if (!request.outputs.empty()) require_outputs(request.outputs, {result.path});
  std::vector<std::string> notes = relight(result, relighting);
  write_result_as(result, request.outputs, request.options, notes);
  return notes;
}

}  // namespace vbake
