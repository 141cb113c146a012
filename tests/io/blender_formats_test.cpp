#include "bake/result/result_file.h"
#include "tests/support/baked.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

TEST_CASE("one scene bakes alike in each format that Blender writes") {
  const Sandbox sandbox;
  sandbox.must(R"(blender -b --python-exit-code 1 -P "$SOURCE/tests/readers/blender_scene.py")");
  const auto bake = [&](const std::string& name) {
    sandbox.must("vbake bake " + name + " -o out.h5 -o out.glb");
    sandbox.check_valid_gltf("out.glb");
    return read_result(sandbox / "out.h5");
  };
  for (const std::string stem : {"painted", "textured"}) {
    const Result expected = bake(stem + ".glb");
    for (const std::string end : {".fbx", "-z-up.fbx", ".obj", ".ply"}) {
      if (stem + end == "textured.ply") continue;
      CAPTURE(stem, end);
      const Result found = bake(stem + end);
      CHECK(found.triangles.size() == expected.triangles.size());
      std::vector<float> twins;
      for (size_t v = 0; v < found.positions.size(); ++v) {
        const auto gap = [&](size_t twin) {
          return glm::distance(found.positions[v], expected.positions[twin]) +
                 glm::distance(found.albedos[v], expected.albedos[twin]) / 100;
        };
        size_t twin = 0;
        for (size_t other = 0; other < expected.positions.size(); ++other) {
          if (gap(other) < gap(twin)) twin = other;
        }
        REQUIRE(gap(twin) < 1e-4);
        const float* light = &expected.data.at("illumination").values[3 * twin];
        twins.insert(twins.end(), light, light + 3);
      }
      CHECK(rmse(found.data.at("illumination").values, twins) < 0.01);
    }
  }
}

}  // namespace vbake::test
