#include "cli/shared_flags.h"

#include "cli/flags.h"

namespace vbake::cli {

std::vector<Flag> asset_flags(Path& input, Settings& settings) {
  return join_flags(
      {{{"input", Syntax::kOperand, "FILE", "The asset: .gltf, .glb, .obj, .ply, .stl or .fbx",
         [&](Text t) { input = t; }}},
       setting_flags(asset_settings, settings)});
}

std::vector<Flag> json_and_quiet_flags(bool& json, bool& quiet) {
  return {switch_flag("json", "Print the files and notes as one JSON object", json),
          switch_flag("quiet", "Print no notes or summary", quiet)};
}

Flag result_operand(Path& result) {
  return {"result", Syntax::kOperand, "FILE.h5", "A result of vbake bake",
          [&](Text t) { result = t; }};
}

}  // namespace vbake::cli
