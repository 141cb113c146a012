#include "cli/flags.h"
#include "cli/print.h"
#include "cli/shared_flags.h"
#include "commands/export.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct RelightFlags {
  Path result;
  std::vector<Path> outputs;
  Relighting relighting;
  ExportOptions options;
  bool json = false;
  bool quiet = false;
};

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

int run(RelightFlags flags) {
  Relighting& relighting = flags.relighting;
  relighting.keep_sky = !relighting.lights.given.contains("sky");
  if (flags.result.empty() || (relighting.keep_sky && !relighting.has_gains()))
    reject(
        "name a result and a sky or a scale, as in: vbake relight car.h5 --sky dusk.hdr -o "
        "dusk.h5");
  if (relighting.keep_sky && (!relighting.lights.given.empty() || relighting.window != 0))
    reject("--sky-rotation, --sky-intensity and --window need --sky");
  print_written(flags.result, flags.outputs,
                relight_file(flags.result, flags.relighting, flags.outputs, flags.options),
                flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command relight_command() {
  const auto state = std::make_shared<RelightFlags>();
  RelightFlags& f = *state;
  std::vector<Flag> sky = setting_flags(sky_settings, f.relighting.lights);
  sky[0].help = "Radiance of the new sky, or its .hdr or .exr picture";

  return {"relight", "Give a result another sky, or scale its lights, with no rays",
          "vbake relight car.h5 --sky dusk.hdr -o dusk.h5 -o dusk.png",
          join_flags(
              {{result_operand(f.result),
                {"output", Syntax::kPaths, "FILE", "An .h5, .glb, .gltf, .ply or .png; repeatable",
                 [&f](Text t) { f.outputs.emplace_back(t); }, 'o'}},
               sky,
               {{"window", Syntax::kValue, "V", "Softens the sky against ringing, from 0 to 1 (0)",
                 [&f](Text t) { f.relighting.window = parse_number(t); }},
                switch_flag("lights", "Keep the light of the sun, lamps and emitters (on)",
                            f.relighting.keep_lights)},
               gain_flags(f.relighting),
               table_flags(export_table(f.options)),
               json_and_quiet_flags(f.json, f.quiet)}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
