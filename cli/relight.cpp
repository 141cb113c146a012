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

int run(const RelightFlags& flags) {
  if (flags.result.empty() || !flags.relighting.lights.given.contains("sky"))
    reject("name a result and a sky, as in: vbake relight car.h5 --sky dusk.hdr -o dusk.h5");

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

  return {"relight", "Light a result with another sky, with no rays",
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
               table_flags(export_table(f.options)),
               json_and_quiet_flags(f.json, f.quiet)}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
