// Every setting is declared here, once. setting.h says what each column means.
#include "bake/settings/settings_table.h"

#include <fmt/format.h>

#include "bake/settings/outputs.h"
#include "bake/settings/poses.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr double kMaxLength = 1e60;
constexpr size_t kMaxEyes = 64;

Value up_value(bool& z_up) {
  static constexpr std::array<std::string_view, 2> kAxes{"y", "z"};
  Value value = choice_value<bool>(z_up, kAxes);
  value.parse = [parse = value.parse](Text text) { parse(to_lower(text)); };
  return value;
}

Value blockers_value(std::vector<InputFile<Scene>>& blockers) {
  const auto read = [&blockers] {
    std::vector<Path> paths;
    paths.reserve(blockers.size());
    for (const InputFile<Scene>& blocker : blockers) paths.push_back(blocker.path);
    return paths.empty() ? Datum() : Datum(paths);
  };
  return {.syntax = Syntax::kPaths,
          .placeholder = "FILE",
          .parse = [&blockers](Text text) { blockers.push_back({text}); },
          .read = read};
}

Value outputs_value(std::set<std::string>& outputs) {
  const auto parse = [&outputs](Text text) {
    outputs.clear();
    for (const std::string_view name : split_list(text)) outputs.insert(parse_output(name));
  };
  const auto check = [&outputs](Text label) {
    if (outputs.empty()) reject("{} must name at least one output", label);
  };
  return {.syntax = Syntax::kList,
          .placeholder = "A,B",
          .parse = parse,
          .read = [&outputs] { return Datum(sort_outputs(outputs)); },
          .check = check};
}

// Such as "Of a, b (these two), c and d".
std::string describe_outputs() {
  constexpr std::array kCounts{"", "one", "two", "three", "four", "five", "six", "seven", "eight"};
  std::vector<std::string> usual;
  std::vector<std::string> others;
  for (const Output& output : output_table()) {
    if (output.comes_with.empty()) (output.by_default ? usual : others).push_back(output.name);
  }
  return fmt::format("Of {} (these {}), {} and {}", fmt::join(usual, ", "),
                     usual.size() < kCounts.size() ? kCounts[usual.size()] : "by default",
                     fmt::join(others.begin(), others.end() - 1, ", "), others.back());
}

Value sky_value(Settings& s) {
  Value value = color_value(s.sky, kMaxRadiance);
  value.syntax = Syntax::kValueOrSky;
  value.placeholder += "|FILE";
  value.read = [&s] { return s.sky_picture ? Datum(s.sky_picture->path) : Datum(s.sky); };
  value.parse = [&s](Text text) {
    if (is_hdr_file(text)) {
      s.sky_picture = {text};
      return;
    }
    try {
      s.sky = parse_color(text);
    } catch (const BadInput& problem) {
      reject("{}, nor an .hdr or .exr file", problem.what());
    }
  };
  return value;
}

Value budget_value(VertexBudget& budget) {
  const auto parse = [&budget](Text text) {
    const bool is_percentage = text.ends_with('%');
    try {
      budget = {is_percentage ? parse_number(text.substr(0, text.size() - 1)) : parse_count(text),
                is_percentage};
    } catch (const BadInput&) {
      reject("'{}' is neither a number of vertices, such as 20000, nor a share, such as 10%", text);
    }
  };
  const auto read = [&budget] {
    return budget.is_percentage ? Datum(fmt::format("{}%", budget.amount))
                                : Datum(static_cast<uint32_t>(budget.amount));
  };
  const auto check = [&budget](Text label) {
    if (budget.amount < 0) reject("{} must not be below 0, as {}% is", label, budget.amount);
  };
  return {.placeholder = "N|N%", .parse = parse, .read = read, .check = check};
}

Value views_value(Settings& s) {
  return {.syntax = Syntax::kPath,
          .placeholder = "FILE.json",
          .parse = [&s](Text text) { s.views = {text}; },
          .read = [&s] { return s.views ? Datum(s.views->path) : Datum(); }};
}

}  // namespace

Table asset_settings(Settings& s) {
  AssetState& state = s.load.state;
  return {
      {.name = "asset-root",
       .value = path_value(s.load.root, "DIR"),
       .help = "The folder that the asset's files may lie in (its own)",
       .key = {KeyedFrom::kNoPass},
       .recorded = Recorded::kNever},
      {.name = "scene",
       .value = text_value(state.scene, "NAME"),
       .help = "Which of a glTF's scenes (its default)",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "variant",
       .value = text_value(state.variant, "NAME"),
       .help = "Which material variant",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "animation",
       .value = text_value(state.animation, "NAME"),
       .help = "Which animation poses it (with --time, all)",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "time",
       .value = number_value(state.time, "SECONDS"),
       .help = "When in the animation",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "up",
       .value = up_value(s.load.z_up),
       .by_default = "y",
       .help = "Which axis is up in a file other than glTF ({})",
       .key = {KeyedFrom::kScene},
       .recorded = Recorded::kUnlessDefault},
      {.name = "scale",
       .value = number_value(s.load.scale, "METRES", {1e-12, 1e12}),
       .by_default = text_of(LoadOptions().scale),
       .help = "How long a unit of such a file is: 0.001 for millimetres ({})",
       .key = {KeyedFrom::kScene},
       .recorded = Recorded::kUnlessDefault},
      {.name = "crease",
       .value = number_value(s.load.crease_degrees, "DEGREES", {0, 175}),
       .by_default = text_of(LoadOptions().crease_degrees),
       .help = "Where such a file has no normals, sharper edges are hard ({})",
       .key = {KeyedFrom::kScene},
       .recorded = Recorded::kUnlessDefault},
      {.name = "pose",
       .value = poses_value(state.poses),
       .key = {KeyedFrom::kScene},
       .restored = true},
  };
}

Table bake_settings(Settings& s) {
  return {
      {.name = "blocker",
       .value = blockers_value(s.blockers),
       .help = "Another asset that only shadows, reflects and shines; repeatable",
       .key = {KeyedFrom::kScene}},
      {.name = "samples",
       .value = count_value(s.samples, {1, 65536}),
       .help = fmt::format("Mean budget of samples for a vertex ({}, and more for a small mesh)",
                           kUsualSamples),
       .key = {KeyedFrom::kTrace}},
      {.name = "bounces",
       .value = count_value(s.bounces, {0, 64}),
       .by_default = "3",
       .help = "Diffuse bounces; 0 is direct light ({})",
       .key = {.from = KeyedFrom::kTrace, .datum = traced_bounces(s)}},
      {.name = "bands",
       .value = count_value(s.bands, {2, 5}),
       .by_default = "3",
       .help = "SH bands, 2 to 5 ({})",
       // The trace is keyed on the layout of its rows, which follows the bands only if it must.
       .key = {KeyedFrom::kConsolidate}},
      {.name = "fit",
       .value = choice_value<Fit>(s.fit, kFitNames),
       .by_default = "surface",
       .help = "The value at a vertex, the mean around it, or the best fit to what is seen ({})",
       .key = {KeyedFrom::kSetup}},
      {.name = "eye",
       .value = points_value(s.eyes, kMaxEyes),
       .help = "A place that the asset is seen from, where the fit works hardest; repeatable",
       .key = {KeyedFrom::kScene}},
      {.name = "refine",
       .value = budget_value(s.refine),
       .by_default = "0",
       .help = "Add up to so many vertices where the light needs them, as 20000 or 10% ({})",
       .key = {KeyedFrom::kRefine},
       .recorded = Recorded::kUnlessDefault},
      {.name = "outputs",
       .value = outputs_value(s.outputs),
       .by_default = text_of(default_outputs()),
       .help = describe_outputs(),
       .key = {.from = KeyedFrom::kConsolidate, .datum = traced_outputs(s)}},
      {.name = "seed",
       .value = count_value(s.seed),
       .by_default = "0",
       .help = "Picks another set of random samples ({})",
       .key = {KeyedFrom::kTrace}},
      {.name = "glass",
       .value = choice_value<Glass>(s.glass, kGlassNames),
       .by_default = "tinted",
       .help = "What glass does to light ({})",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "side",
       .value = choice_value<Side>(s.side, kSideNames),
       .by_default = "auto",
       .help = "Which side is baked; auto is the front, or a double-sided piece's open side ({})",
       .key = {KeyedFrom::kScene},
       .recorded = Recorded::kUnlessDefault},
      {.name = "albedo",
       .value = color_value(s.albedo, 1),
       .help = "What every part reflects, in place of its base colour",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "max-distance",
       .value = distance_value(s.max_distance),
       .help = "Occlusion fades out towards this distance",
       .key = {KeyedFrom::kScene}},
  };
}

Table rule_settings(Settings& s) {
  return {
      {.name = "rule", .value = rules_value(s.rules), .key = {KeyedFrom::kScene}, .restored = true},
  };
}

Table sky_settings(Settings& s) {
  // Consolidate applies a plain sky's colour, so that another needs no new trace. A picture is in
  // the scene.
  const KeyPart plain_sky{KeyedFrom::kConsolidate, "the sky", s.sky * s.sky_intensity};
  return {
      {.name = "sky",
       .value = sky_value(s),
       .by_default = "1",
       .help = "Radiance of the sky, or its .hdr or .exr picture ({})",
       .key = plain_sky},
      {.name = "sky-rotation",
       .value = number_value(s.sky_rotation, "DEGREES", {-3600, 3600}),
       .by_default = "0",
       .help = "Turns the picture anticlockwise, seen from above ({})",
       .key = {KeyedFrom::kScene}},
      {.name = "sky-intensity",
       .value = number_value(s.sky_intensity, "V", {0, kMaxRadiance}),
       .by_default = "1",
       .help = "Scales the sky ({})",
       .key = plain_sky},
  };
}

Table light_settings(Settings& s) {
  return {
      {.name = "emissive",
       .value = switch_value(s.emissive),
       .by_default = "true",
       .help = "Emissive materials give light ({})",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "lamps",
       .value = switch_value(s.lamps),
       .by_default = "true",
       .help = "A glTF's punctual lights give light ({})",
       .key = {KeyedFrom::kScene}},
      {.name = "sun",
       .value = direction_value(s.sun),
       .help = "Add a sun in this direction; Y is up",
       .key = {KeyedFrom::kScene}},
      {.name = "sun-color",
       .value = color_value(s.sun_color, kMaxRadiance),
       .by_default = "1",
       .help = "What it adds to a surface that faces it ({})",
       .key = {KeyedFrom::kScene},
       .applies = s.sun.has_value()},
      {.name = "ground",
       .value = switch_value(s.ground),
       .by_default = "false",
       .help = "Add an endless floor that shadows and reflects",
       .key = {KeyedFrom::kScene},
       .restored = true},
      {.name = "ground-height",
       .value = number_value(s.ground_height, "Y", {-kMaxLength, kMaxLength}),
       .help = "Its height (the lowest vertex); implies --ground",
       .key = {KeyedFrom::kScene},
       .restored = true,
       .applies = s.ground,
       .implies = "ground"},
      {.name = "ground-albedo",
       .value = color_value(s.ground_albedo, 1),
       .by_default = "0.3",
       .help = "Its albedo ({}); implies --ground",
       .key = {KeyedFrom::kScene},
       .applies = s.ground,
       .implies = "ground"},
  };
}

Table cull_settings(Settings& s) {
  const Recorded with_visibility = s.wants(kVisibility) ? Recorded::kAlways : Recorded::kNever;
  const Resolution size = s.depth_buffer_size();
  const KeyPart depth_buffer{
      KeyedFrom::kCull, "the resolution",
      fmt::format("{}x{}{}", size.width, size.height, s.display ? " display" : "")};
  return {
      {.name = "views",
       .value = views_value(s),
       .help = "A list of views to cull for (the asset's cameras)",
       .key = {KeyedFrom::kScene},
       .recorded = with_visibility,
       .overrules = "orbit"},
      {.name = "orbit",
       .value = count_value(s.orbit, {1, kMaxViews}),
       .help = fmt::format("So many views all round the asset ({}, if it has no camera)",
                           kDefaultOrbit),
       .key = {KeyedFrom::kScene},
       .recorded = with_visibility,
       .overrules = "views"},
      {.name = "resolution",
       .value = resolution_value(s.resolution),
       .by_default = "256x114",
       .help = "Of the depth buffer ({})",
       .key = depth_buffer,
       .recorded = with_visibility,
       .overrules = "display"},
      {.name = "display",
       .value = resolution_value(s.display),
       .help = "Stricter: cull nothing that a pixel of this display shows",
       .key = depth_buffer,
       .recorded = with_visibility},
      {.name = "occluder-budget",
       .value = count_value(s.occluder_budget),
       .help = "Draw only the largest N triangles as occluders (all)",
       .key = {KeyedFrom::kScene},
       .recorded = with_visibility},
  };
}

Table settings_table(Settings& s) {
  return join_tables({bake_settings(s), sky_settings(s), light_settings(s), rule_settings(s),
                      cull_settings(s), asset_settings(s)});
}

}  // namespace vbake
