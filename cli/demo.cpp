#include <memory>

#include "cli/flags.h"
#include "cli/print.h"
#include "io/bad_input.h"
#include "io/demo/car.h"
#include "io/demo/city.h"
#include "io/gltf/gltf.h"

namespace vbake::cli {
namespace {

struct DemoFlags {
  Path output;
  uint32_t triangles = 200'000;
  std::optional<uint32_t> buildings;
  bool json = false;
  bool quiet = false;
};

void run(const DemoFlags& flags) {
  if (extension_of(flags.output) != ".glb")
    reject("name a .glb to write, as in: vbake demo -o car.glb");
  require_writable(flags.output);
  const Scene scene =
      flags.buildings ? generate_city(*flags.buildings) : generate_car(flags.triangles);
  StagedFile file(flags.output);
  write_file(file.path(), encode_glb(scene));
  file.commit();
  if (flags.json)
    print_json({{"vertices", scene.positions.size()},
                {"triangles", scene.triangles.size()},
                {"parts", scene.parts.size()}});
  if (flags.quiet) return;
  fmt::print(stderr, "wrote {}: {} triangles in {} parts\n", flags.output.string(),
             scene.triangles.size(), scene.parts.size());
}

}  // namespace

Command demo_command() {
  const auto state = std::make_shared<DemoFlags>();
  return {
      "demo",
      "Generate a car to bake, or a city to cull",
      "vbake demo -o car.glb --triangles 1000000",
      {{"output", ValueKind::kPath, "FILE.glb", "Where to write it",
        [state](const std::string& text) { state->output = text; }, 'o'},
       count_flag("triangles", "About how many it has (200000)", state->triangles),
       {"buildings", ValueKind::kValue, "N", "A city of so many buildings, with cameras, instead",
        [state](Text t) { state->buildings = parse_count(t); }},
       switch_flag("json", "Print its size on stdout as one JSON object", state->json),
       switch_flag("quiet", "Print no summary", state->quiet)},
      [state] {
        run(*state);
        return 0;
      }};
}

}  // namespace vbake::cli
