#include <memory>

#include "cli/command.h"
#include "cli/print.h"
#include "commands/demo.h"

namespace vbake::cli {
namespace {

struct DemoFlags {
  DemoRequest request;
  bool json = false;
  bool quiet = false;
};

void run(const DemoFlags& flags) {
  const Scene scene = write_demo(flags.request);
  if (flags.json)
    print_json({{"vertices", scene.positions.size()},
                {"triangles", scene.triangles.size()},
                {"parts", scene.parts.size()}});
  if (flags.quiet) return;
  fmt::print(stderr, "wrote {}: {} triangles in {} parts\n", flags.request.output.string(),
             scene.triangles.size(), scene.parts.size());
}

}  // namespace

Command demo_command() {
  const auto state = std::make_shared<DemoFlags>();
  return {"demo",
          "Generate a car to bake, or a city to cull",
          "vbake demo -o car.glb --triangles 1000000",
          {{"output", Syntax::kPath, "FILE.glb", "Where to write it",
            [state](const std::string& text) { state->request.output = text; }, 'o'},
           count_flag("triangles", "About how many it has ({})", state->request.triangles),
           {"buildings", Syntax::kValue, "N", "A city of so many buildings, with cameras, instead",
            [state](Text t) { state->request.buildings = parse_count(t); }},
           switch_flag("json", "Print its size on stdout as one JSON object", state->json),
           switch_flag("quiet", "Print no summary", state->quiet)},
          [state] {
            run(*state);
            return 0;
          }};
}

}  // namespace vbake::cli
