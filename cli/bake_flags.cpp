#include "cli/bake_flags.h"

#include "cli/flags.h"
#include "cli/run_flags.h"
#include "cli/shared_flags.h"

namespace vbake::cli {
namespace {

std::vector<Flag> file_flags(BakeRequest& r) {
  using enum Syntax;
  return {
      {"output", kPaths, "FILE",
       "A result (.h5), the asset with the bake in it (.glb, .gltf, .ply) or a picture (.png); "
       "repeatable",
       [&](Text t) { r.outputs.emplace_back(t); }, 'o'},
      {"ground-shadow", kPath, "FILE.png", "The contact shadow to lay under the asset",
       [&](Text t) { r.ground_shadow = t; }},
      count_flag("ground-shadow-size", "Its longer side in pixels ({})", r.ground_shadow_size),
  };
}

std::vector<Flag> device_flags(RunOptions& run) {
  return {
      list_flag("device", "NAME", "auto, cpu, opencl[:N] or cuda[:N]; repeatable (auto)",
                run.devices),
      {"kernel-dir", Syntax::kPath, "DIR", "Build the OpenCL kernels from this copy of kernels/",
       [&run](Text t) { run.kernel_dir = t; }},
      isa_flag(run),
      shards_flag(run)};
}

}  // namespace

std::vector<Flag> bake_flags(BakeRequest& request) {
  Settings& settings = request.settings;
  return join_flags({asset_flags(request.input, settings), file_flags(request),
                     setting_flags(bake_settings, settings), setting_flags(rule_settings, settings),
                     setting_flags(sky_settings, settings), setting_flags(light_settings, settings),
                     setting_flags(cull_settings, settings),
                     table_flags(export_table(request.export_options)), device_flags(request.run)});
}

}  // namespace vbake::cli
