#include "cli/command.h"
#include "cli/print.h"
#include "commands/flags/result_flags.h"
#include "io/bad_input.h"

namespace vbake::cli {
namespace {

struct RelightFlags {
  Path result;
  RelightRequest request;
  bool json = false;
  bool quiet = false;
};

int run(const RelightFlags& flags) {
  if (flags.result.empty())
    reject("name a result, as in: vbake relight car.h5 --sky dusk.hdr -o dusk.h5");
  require_outputs(flags.request.outputs, {flags.result});
  Result result = read_result(flags.result);
  print_written(flags.result, flags.request.outputs, relight_result(result, flags.request),
                flags.json, flags.quiet);
  return 0;
}

}  // namespace

Command relight_command() {
  const auto state = std::make_shared<RelightFlags>();
  return {"relight", "Give a result another sky, or scale its lights, with no rays",
          "vbake relight car.h5 --sky dusk.hdr -o dusk.h5 -o dusk.png",
          join_flags({{result_operand(state->result)},
                      relight_flags(state->request),
                      json_and_quiet_flags(state->json, state->quiet)}),
          [state] { return run(*state); }};
}

}  // namespace vbake::cli
