#include "commands/export.h"
#include "cli/command.h"
#include "cli/print.h"
#include "commands/flags/result_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct ExportFlags {
  Path result;
  ExportRequest request;
  bool json = false;
  bool quiet = false;
};

int run(const ExportFlags& flags) {
  if (flags.result.empty()) reject("name a result, as in: vbake export car.h5 -o car.glb");
  print_written(flags.result, flags.request.outputs,
                export_result(read_result(flags.result), flags.request), flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command export_command() {
  const auto state = std::make_shared<ExportFlags>();
  return {"export",
          "Write a result for an engine, with no new bake",
          "vbake export car.h5 -o car.glb --color ao --color-channel a --uv bent_normal",
          join_flags({{result_operand(state->result)},
                      export_flags(state->request),
                      json_and_quiet_flags(state->json, state->quiet)}),
          [state] { return run(*state); },
          true};
}

}  // namespace vbake::cli
