#include "bake/settings/outputs.h"

#include "io/bad_input.h"
#include "tests/support/farm.h"

namespace vbake::test {

TEST_CASE("each output can be baked alone, and then exported, drawn, reported and gated") {
  const Output output = GENERATE(from_range(output_table()));
  CAPTURE(output.name);
  const std::string asked = output.comes_with.empty() ? output.name : output.comes_with;
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(make_still_life()));
  sandbox.must("vbake bake in.glb --sun 1,1,0 -o a.h5 --outputs " + asked);

  const Result result = read_result(sandbox / "a.h5");
  size_t datasets = 0;
  for (const auto& [name, array] : result.data) {
    if (output_of(name).name != output.name) continue;
    ++datasets;
    const auto [least, most] = std::ranges::minmax(array.values);
    CHECK(most > least);
    CHECK(result.noise.at(name).parts.size() == result.parts.size());
    if (output.is_light) continue;
    CHECK(least >= (output.is_directional() ? -1 : 0));
    CHECK(most <= 1);
  }
  CHECK(datasets > 0);

  const std::string flags = output.name == kTransferSh ? " --export-transfer" : "";
  sandbox.must("vbake export a.h5 -o a.glb -o a.ply" + flags);
  sandbox.must("vbake render a.h5 -o a.png --size 32x20 && vbake report a.h5 -o a.html");
  sandbox.must("vbake diff a.json a.h5 --accept && vbake diff a.json a.h5");
}

TEST_CASE("an output that only comes with another cannot be asked for") {
  CHECK(parse_output("illumination") == "illumination");
  CHECK_THROWS_AS(parse_output("illumination_lights"), BadInput);
}

}  // namespace vbake::test
