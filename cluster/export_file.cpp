#include "cluster/export_file.h"

#include <list>

#include "bake/result_file.h"
#include "bake/settings_json.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

Asset restore_asset(const Path& path, const Result& result) {
  try {
    Asset asset = reload_asset(result.source, state_from_json(result.header.settings));
    if (asset.scene.positions.size() != result.vertices)
      reject("its source does not have its vertices");
    return asset;
  } catch (const BadInput& problem) {
    reject("{}: {}", path.string(), problem.what());
  }
}

}  // namespace

std::vector<std::string> export_file(const Path& path, const std::vector<Path>& outputs,
                                     const ExportOptions& options) {
  for (const Path& output : outputs) {
    if (!is_export_file(output))
      reject("{}: an export's name must end in .glb, .gltf or .ply", output.string());
  }
  require_outputs(outputs, {path});
  const Result result = read_result(path);
  const Asset asset = restore_asset(path, result);
  std::set<std::string> names;
  for (const auto& [name, array] : result.data) names.insert(name);
  validate(options, names, asset.scene);

  std::vector<std::string> notes;
  std::list<StagedFile> staged;
  for (const Path& output : outputs)
    write_file(staged.emplace_back(output).path(),
               encode_export(output, asset, result.data, options, notes));
  for (StagedFile& file : staged) file.commit();
  return notes;
}

}  // namespace vbake
