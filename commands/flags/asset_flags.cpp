#include "commands/flags/asset_flags.h"

#include "commands/flags/run_flags.h"

namespace vbake {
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

std::vector<Flag> limit_flags(Limits& limits) {
  using enum Syntax;
  return {{"min-size", kValue, "X,Y,Z", "Fail an asset that is smaller, in metres",
           [&](Text t) { limits.min_size = parse_vector(t); }},
          {"max-size", kValue, "X,Y,Z", "Fail one that is larger",
           [&](Text t) { limits.max_size = parse_vector(t); }},
          {"max-triangles", kValue, "N", "Fail one that has more",
           [&](Text t) { limits.max_triangles = parse_count(t); }},
          {"max-part-triangles", kValue, "N", "Fail a part that has more",
           [&](Text t) { limits.max_part_triangles = parse_count(t); }},
          list_flag("node-names", "GLOB",
                    "Fail a part whose node matches none of these; repeatable", limits.node_names),
          list_flag("material-names", "GLOB", "The same for its material", limits.material_names)};
}

std::vector<Flag> cull_file_flags(CullRequest& r) {
  using enum Syntax;
  return {{"output", kPaths, "FILE",
           "What each view keeps (.json, .h5), or one view's depth (.png); repeatable",
           [&](Text t) { r.outputs.emplace_back(t); }, 'o'},
          {"view", kValue, "NAME", "The view for a .png, by its name or its index (the first)",
           [&](Text t) { r.view = t; }},
          {"export-occluders", kPath, "FILE.glb", "Write the occluders, for use at run time",
           [&](Text t) { r.occluders = t; }},
          {"strip", kPath, "FILE.glb", "Write the asset without the triangles that no view sees",
           [&](Text t) { r.strip = t; }}};
}

std::vector<Flag> asset_flags(Path& input, Settings& settings) {
  return join_flags(
      {{{"input", Syntax::kOperand, "FILE", "The asset: .gltf, .glb, .obj, .ply, .stl or .fbx",
         [&](Text t) { input = t; }}},
       setting_flags(asset_settings, settings)});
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

std::vector<Flag> whole_bake_flags(BakeRequest& request) {
  return join_flags({bake_flags(request),
                     {{"update", Syntax::kPath, "FILE.h5",
                       "Keep this earlier result's values where an edit has not changed them",
                       [&request](Text t) { request.update = t; }}},
                     worker_flags(request.run),
                     executor_flags(request.run)});
}

std::vector<Flag> check_flags(CheckRequest& request) {
  return join_flags({asset_flags(request.input, request.settings), limit_flags(request.limits),
                     setting_flags(rule_settings, request.settings)});
}

std::vector<Flag> cull_flags(CullRequest& r) {
  return join_flags({asset_flags(r.input, r.settings),
                     cull_file_flags(r),
                     setting_flags(rule_settings, r.settings),
                     setting_flags(cull_settings, r.settings),
                     {isa_flag(r.run), shards_flag(r.run)},
                     worker_flags(r.run),
                     executor_flags(r.run),
                     {detach_flag(r.run), plan_flag(r.run)}});
}

}  // namespace vbake
