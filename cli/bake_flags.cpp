#include "cli/bake_flags.h"

#include "cli/flags.h"
#include "cli/run_flags.h"
#include "cli/shared_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

std::set<Output> parse_outputs(Text text) {
  std::set<Output> outputs;
  for (const std::string_view name : split_list(text))
    outputs.insert(static_cast<Output>(parse_choice(name, kOutputNames)));
  return outputs;
}

std::vector<Flag> file_flags(BakeRequest& r) {
  using enum ValueKind;
  return {
      {"output", kPaths, "FILE",
       "A result (.h5), the asset with the bake in it (.glb, .gltf, .ply) or a picture (.png); "
       "repeatable",
       [&](Text t) { r.outputs.emplace_back(t); }, 'o'},
      {"ground-shadow", kPath, "FILE.png", "The contact shadow to lay under the asset",
       [&](Text t) { r.ground_shadow = t; }},
      count_flag("ground-shadow-size", "Its longer side in pixels (256)", r.ground_shadow_size),
      {"blocker", kPaths, "FILE",
       "Another asset that only shadows, reflects and shines; repeatable",
       [&](Text t) { r.blockers.emplace_back(t); }},
  };
}

std::vector<Flag> setting_flags(Settings& s) {
  using enum ValueKind;
  return {
      count_flag("samples", "Mean budget of samples for a vertex (64)", s.samples),
      count_flag("bounces", "Diffuse bounces; 0 is direct light (3)", s.bounces),
      count_flag("bands", "SH bands, 2 to 5 (3)", s.bands),
      {"fit", kValue, "point|area|surface",
       "The value at a vertex, the mean around it, or the best fit to what is seen (surface)",
       [&](Text t) { s.fit = static_cast<Fit>(parse_choice(t, kFitNames)); }},
      {"outputs", kList, "A,B",
       "Of ao, bent_normal, occlusion_sh, transfer_sh, illumination (these five), "
       "illumination_sh, illumination_bounces and visibility",
       [&](Text t) { s.outputs = parse_outputs(t); }},
      count_flag("seed", "Picks another set of random samples (0)", s.seed),
      {"glass", kValue, "tinted|clear|opaque", "What glass does to light (tinted)",
       [&](Text t) { s.glass = static_cast<Glass>(parse_choice(t, kGlassNames)); }},
      {"albedo", kValue, "V|R,G,B", "What every part reflects, in place of its base colour",
       [&](Text t) { s.albedo = parse_color(t); }},
      {"max-distance", kValue, "D", "Occlusion fades out towards this distance",
       [&](Text t) { s.max_distance = parse_number(t); }},
      rule_tables(s.rules),
  };
}

std::vector<Flag> light_flags(BakeFlags& f) {
  using enum ValueKind;
  Settings& s = f.request.settings;
  return {
      switch_flag("emissive", "Emissive materials give light (on)", s.emissive),
      switch_flag("lamps", "A glTF's punctual lights give light (on)", s.lamps),
      {"sun", kValue, "X,Y,Z", "Add a sun in this direction; Y is up",
       [&](Text t) { f.sun = parse_vector(t); }},
      {"sun-color", kValue, "V|R,G,B", "What it adds to a surface that faces it (1)",
       [&](Text t) { f.sun_color = parse_color(t); }},
      {"ground", kSwitch, "", "Add an endless floor that shadows and reflects",
       [&](Text t) { f.ground = t == "true"; }},
      {"ground-height", kValue, "Y", "Its height (the lowest vertex); implies --ground",
       [&](Text t) { f.ground_height = parse_number(t); }},
      {"ground-albedo", kValue, "V|R,G,B", "Its albedo (0.3); implies --ground",
       [&](Text t) { f.ground_albedo = parse_color(t); }},
  };
}

std::vector<Flag> device_flags(RunOptions& run) {
  return {
      list_flag("device", "NAME", "auto, cpu, opencl[:N] or cuda[:N]; repeatable (auto)",
                run.devices),
      {"kernel-dir", ValueKind::kPath, "DIR", "Build the OpenCL kernels from this copy of kernels/",
       [&run](Text t) { run.kernel_dir = t; }},
      isa_flag(run),
      shards_flag(run)};
}

}  // namespace

std::vector<Flag> bake_flags(BakeFlags& flags) {
  BakeRequest& request = flags.request;
  return join_flags({asset_flags(request.input, request.load), file_flags(request),
                     setting_flags(request.settings), sky_flags(request.settings, request.sky),
                     light_flags(flags), view_flags(request.settings.cull, request.views),
                     export_flags(request.export_options), device_flags(request.run)});
}

BakeRequest make_request(const BakeFlags& flags) {
  BakeRequest request = flags.request;
  if (flags.sun_color && !flags.sun) reject("--sun-color needs --sun, the direction towards it");
  if (flags.sun) request.settings.sun = {*flags.sun, flags.sun_color.value_or(Sun().color)};
  if (flags.ground.value_or(flags.ground_height || flags.ground_albedo)) {
    request.settings.ground = {flags.ground_height, flags.ground_albedo.value_or(Ground().albedo)};
  }
  return request;
}

}  // namespace vbake::cli
