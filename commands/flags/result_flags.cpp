#include "commands/flags/result_flags.h"

#include "io/bad_input.h"

namespace vbake {
namespace {

std::vector<Flag> gain_flags(Relighting& relighting) {
  const auto parse_group = [&relighting](Text text) {
    const size_t sign = text.find('=');
    if (sign == 0 || sign == std::string::npos)
      reject("'{}' is not a group and its scale, such as brake=2 or head=1,0.8,0.5", text);
    relighting.group_gains[text.substr(0, sign)] = parse_color(text.substr(sign + 1));
  };
  return {
      {"scale-sun", Syntax::kValue, "V|R,G,B", "Scales or tints the sun's light",
       [&relighting](Text t) { relighting.sun_gain = parse_color(t); }},
      {"scale-lamps", Syntax::kValue, "V|R,G,B", "The same for the lamps and emitters in no group",
       [&relighting](Text t) { relighting.group_gains[""] = parse_color(t); }},
      {"scale-group", Syntax::kValues, "NAME=V|R,G,B", "The same for a group of lights; repeatable",
       parse_group}};
}

Flag output_flag(std::string help, std::vector<Path>& outputs) {
  return {"output",
          Syntax::kPaths,
          "FILE",
          std::move(help),
          [&outputs](Text t) { outputs.emplace_back(t); },
          'o'};
}

}  // namespace

Flag result_operand(Path& result) {
  return {"result", Syntax::kOperand, "FILE.h5", "A result of vbake bake",
          [&](Text t) { result = t; }};
}

std::vector<Flag> export_flags(ExportRequest& request) {
  return join_flags({{output_flag("A .glb, .gltf or .ply; repeatable", request.outputs)},
                     table_flags(export_table(request.options))});
}

std::vector<Flag> relight_flags(RelightRequest& request) {
  Relighting& relighting = request.relighting;
  std::vector<Flag> sky = setting_flags(sky_settings, relighting.lights);
  sky[0].help = "Radiance of the new sky, or its .hdr or .exr picture";
  return join_flags(
      {{output_flag("An .h5, .glb, .gltf, .ply or .png; repeatable", request.outputs)},
       sky,
       {{"window", Syntax::kValue, "V", "Softens the sky against ringing, from 0 to 1 (0)",
         [&relighting](Text t) { relighting.window = parse_number(t); }},
        switch_flag("lights", "Keep the light of the sun, lamps and emitters (on)",
                    relighting.keep_lights)},
       gain_flags(relighting),
       table_flags(export_table(request.options))});
}

std::vector<Flag> diff_flags(DiffRequest& r) {
  using enum Syntax;
  const auto tolerance = [](const char* name, const char* help, std::optional<double>& target) {
    return Flag{name, kValue, "V", help, [&target](Text t) { target = parse_number(t); }};
  };
  return {
      {"outputs", kList, "A,B", "Compare these alone (all)",
       [&r](Text t) {
         for (const std::string_view name : split_list(t)) r.options.outputs.emplace(name);
       }},
      switch_flag("exact", "Compare bits", r.options.exact),
      switch_flag("allow-moves", "List the parts that moved, and fail only on their light",
                  r.options.allow_moves),
      tolerance("max-rmse", "A tolerance for each part, in place of the noise", r.options.max_rmse),
      tolerance("max-bias", "The same for its mean", r.options.max_bias),
      tolerance("max-p99", "The same for the 99th percentile of its vertices", r.options.max_p99),
      tolerance("max-difference", "The same for its worst vertex", r.options.max_error),
      {"heat-map", kPaths, "FILE", "Where they differ, as a .png or a .glb; repeatable",
       [&r](Text t) { r.heat_maps.emplace_back(t); }},
      {"junit", kPath, "FILE.xml", "Write the findings for a build server",
       [&r](Text t) { r.junit = t; }}};
}

}  // namespace vbake
