#include <memory>

#include "cli/flags.h"
#include "cli/print.h"
#include "cli/shared_flags.h"
#include "cluster/export_file.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct ExportFlags {
  Path result;
  std::vector<Path> outputs;
  ExportOptions options;
  bool json = false;
  bool quiet = false;
};

void run(const ExportFlags& flags) {
  if (flags.result.empty()) reject("name a result, as in: vbake export car.h5 -o car.glb");
  const std::vector<std::string> notes = export_file(flags.result, flags.outputs, flags.options);
  if (flags.json)
    print_json({{"files", std::vector<std::string>(flags.outputs.begin(), flags.outputs.end())},
                {"notes", notes}});
  if (flags.quiet) return;
  for (const std::string& note : notes) print_note(flags.result, note);
  for (const Path& output : flags.outputs) fmt::print(stderr, "wrote {}\n", output.string());
}

}  // namespace

Command export_command() {
  const auto state = std::make_shared<ExportFlags>();
  return {
      "export",
      "Write a result for an engine, with no new bake",
      "vbake export car.h5 -o car.glb --color ao --color-channel a --uv bent_normal",
      join_flags({{{"result", FlagKind::kOperand, "FILE.h5", "A result of vbake bake",
                    [state](Text t) { state->result = t; }},
                   {"output", FlagKind::kPaths, "FILE", "A .glb, .gltf or .ply; repeatable",
                    [state](Text t) { state->outputs.emplace_back(t); }, 'o'}},
                  export_flags(state->options),
                  {switch_flag("json", "Print the files and notes as one JSON object", state->json),
                   switch_flag("quiet", "Print no notes or summary", state->quiet)}}),
      [state] {
        run(*state);
        return 0;
      },
      true};
}

}  // namespace vbake::cli
