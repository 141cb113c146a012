#include "commands/export.h"
#include "cli/flags.h"
#include "cli/print.h"
#include "cli/shared_flags.h"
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

int run(const ExportFlags& flags) {
  if (flags.result.empty()) reject("name a result, as in: vbake export car.h5 -o car.glb");
  print_written(flags.result, flags.outputs,
                export_file(flags.result, flags.outputs, flags.options), flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command export_command() {
  const auto state = std::make_shared<ExportFlags>();
  return {"export",
          "Write a result for an engine, with no new bake",
          "vbake export car.h5 -o car.glb --color ao --color-channel a --uv bent_normal",
          join_flags({{result_operand(state->result),
                       {"output", Syntax::kPaths, "FILE", "A .glb, .gltf or .ply; repeatable",
                        [state](Text t) { state->outputs.emplace_back(t); }, 'o'}},
                      table_flags(export_table(state->options)),
                      json_and_quiet_flags(state->json, state->quiet)}),
          [state] { return run(*state); },
          true};
}

}  // namespace vbake::cli
