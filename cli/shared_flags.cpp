#include "cli/shared_flags.h"

#include "cli/flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

using enum ValueKind;

template <class Target, class Parse>
Flag key(const char* name, Target& target, Parse parse, ValueKind kind = kValue) {
  return {name, kind, "", "", [&target, parse](Text t) { target = parse(t); }};
}

bool is_true(Text text) { return text == "true"; }
std::string as_it_is(Text text) { return text; }

std::vector<Flag> pose_keys(Pose& pose) {
  return {key("path", pose.path, as_it_is), key("axis", pose.axis, parse_vector),
          key("degrees", pose.degrees, parse_number), key("pivot", pose.pivot, parse_vector),
          key("translate", pose.translation, parse_vector)};
}

std::vector<Flag> rule_keys(Rule& rule) {
  return {list_flag("path", "", "", rule.paths),
          list_flag("mesh", "", "", rule.meshes),
          list_flag("material", "", "", rule.materials),
          key("casts", rule.casts, is_true, kSwitch),
          key("receives", rule.receives, is_true, kSwitch),
          key("occludes", rule.occludes, is_true, kSwitch),
          key("glass", rule.glass,
              [](Text t) { return static_cast<Glass>(parse_choice(t, kGlassNames)); }),
          key("albedo", rule.albedo, parse_color),
          key("max-distance", rule.max_distance, parse_number),
          key("emit", rule.emit, parse_color),
          key("group", rule.group, as_it_is),
          key("sample-factor", rule.sample_factor, parse_number),
          {"lod", kValues, "", "", [&rule](Text t) { rule.lods.push_back(parse_count(t)); }},
          key("spin", rule.spin, is_true, kSwitch),
          key("axle", rule.axle, parse_vector),
          key("hub", rule.hub, parse_vector)};
}

Flag table_flag(const char* name, std::function<std::vector<Flag>(Text)> add_table) {
  Flag flag{name, kTables, "", "", {}};
  flag.add_table = std::move(add_table);
  return flag;
}

}  // namespace

std::vector<Flag> asset_flags(Path& input, LoadOptions& load) {
  AssetState& state = load.state;
  return {
      {"input", kOperand, "FILE", "The asset: .gltf, .glb, .obj, .ply, .stl or .fbx",
       [&](Text t) { input = t; }},
      {"asset-root", kPath, "DIR", "The folder that the asset's files may lie in (its own)",
       [&](Text t) { load.root = t; }},
      {"scene", kValue, "NAME", "Which of a glTF's scenes (its default)",
       [&](Text t) { state.scene = t; }},
      {"variant", kValue, "NAME", "Which material variant", [&](Text t) { state.variant = t; }},
      {"animation", kValue, "NAME", "Which animation poses it (with --time, all)",
       [&](Text t) { state.animation = t; }},
      {"time", kValue, "SECONDS", "When in the animation",
       [&](Text t) { state.time = parse_number(t); }},
      {"up", kValue, "y|z", "Which axis is up in a file other than glTF (y)",
       [&](Text t) {
         load.z_up = parse_choice(to_lower(t), std::array<std::string_view, 2>{"y", "z"}) == 1;
       }},
      {"crease", kValue, "DEGREES", "Where such a file has no normals, sharper edges are hard (30)",
       [&](Text t) { load.crease_degrees = parse_number(t); }},
      table_flag("pose", [&](Text) { return pose_keys(state.poses.emplace_back()); })};
}

std::vector<Flag> export_flags(ExportOptions& o) {
  return {{"color", kValue, "OUTPUT", "Put ao or illumination in COLOR_0",
           [&](Text t) { o.color = t; }},
          {"color-channel", kValue, "r|g|b|a", "Put it in this channel alone, and keep the others",
           [&](Text t) {
             o.color_channel = parse_choice(t, std::array<std::string_view, 4>{"r", "g", "b", "a"});
           }},
          {"uv", kList, "A,B", "Pack these outputs into spare UV sets",
           [&](Text t) {
             for (const std::string_view name : split_list(t)) o.uv.emplace_back(name);
           }},
          {"first-uv", kValue, "N", "The first of those sets (the first that is spare)",
           [&](Text t) { o.first_uv = parse_count(t); }},
          switch_flag("flip-v", "Store 1 - v there, for an importer that flips it", o.flip_v),
          {"space", kValue, "local|world", "Of vectors and SH (local)",
           [&](Text t) { o.space = static_cast<Space>(parse_choice(t, kSpaceNames)); }},
          {"axes", kValue, "gltf|unity|unreal", "Of vectors and SH (gltf)",
           [&](Text t) { o.axes = static_cast<Axes>(parse_choice(t, kAxesNames)); }},
          switch_flag("quantize", "Store attributes and colours in 16 bits", o.quantize),
          switch_flag("attributes", "Add _AO and the like (on)", o.attributes),
          switch_flag("export-transfer", "Add _TRANSFER_SH_n", o.transfer)};
}

std::vector<Flag> view_flags(CullSettings& cull, std::optional<Path>& views) {
  return {{"views",
           kPath,
           "FILE.json",
           "A list of views to cull for (the asset's cameras)",
           [&](Text t) { views = t; },
           0,
           {},
           "orbit"},
          {"orbit",
           kValue,
           "N",
           "So many views all round the asset (64, if it has no camera)",
           [&](Text t) { cull.orbit = parse_count(t); },
           0,
           {},
           "views"},
          {"resolution",
           kValue,
           "WxH",
           "Of the depth buffer (256x114)",
           [&](Text t) { cull.resolution = parse_resolution(t); },
           0,
           {},
           "display"},
          {"display", kValue, "WxH", "Stricter: cull nothing that a pixel of this display shows",
           [&](Text t) { cull.display = parse_resolution(t); }},
          {"occluder-budget", kValue, "N", "Draw only the largest N triangles as occluders (all)",
           [&](Text t) { cull.occluder_budget = parse_count(t); }}};
}

std::vector<Flag> sky_flags(Settings& s, std::optional<Path>& picture) {
  const auto set_sky = [&](Text text) {
    if (is_radiance_file(text)) {
      picture = text;
      return;
    }
    try {
      s.sky = parse_color(text);
    } catch (const BadInput& problem) {
      reject("{}, nor an .hdr or .exr file", problem.what());
    }
  };
  return {
      {"sky", kValueOrSky, "V|R,G,B|FILE", "Radiance of the sky, or its .hdr or .exr picture (1)",
       set_sky},
      {"sky-rotation", kValue, "DEGREES", "Turns the picture anticlockwise, seen from above (0)",
       [&](Text t) { s.sky_rotation = parse_number(t); }},
      {"sky-intensity", kValue, "V", "Scales the sky (1)",
       [&](Text t) { s.sky_intensity = parse_number(t); }}};
}

std::vector<Flag> written_flags(bool& json, bool& quiet) {
  return {switch_flag("json", "Print the files and notes as one JSON object", json),
          switch_flag("quiet", "Print no notes or summary", quiet)};
}

Flag result_operand(Path& result) {
  return {"result", kOperand, "FILE.h5", "A result of vbake bake", [&](Text t) { result = t; }};
}

Flag rule_tables(std::vector<Rule>& rules) {
  return table_flag("rule", [&rules](Text origin) {
    rules.emplace_back().origin = origin;
    return rule_keys(rules.back());
  });
}

}  // namespace vbake::cli
