#include "io/gltf/gltf.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"
#include "tests/support/scenes.h"

namespace vbake::test {

// The checks are in tests/readers/report.mjs, which also says what it expects of this scene.
TEST_CASE_METHOD(Sandbox, "the report answers real clicks in Chromium") {
  Scene scene;
  scene.parts[add_sphere(scene, {0.8, 0.1, 0.1}, Facing::kOut, 24)].path = "</script><b>&amp;<!--";
  write("in.glb", encode_glb(scene));
  must(
      "vbake bake in.glb -o new.h5 --bands 5 && vbake bake in.glb -o '<i>old.h5' --sky 0.25 "
      "--bands 5");
  must("vbake report new.h5 --against '<i>old.h5' -o report.html && rm *.h5");
  CHECK(
      has(must(R"(node "$SOURCE/tests/readers/report.mjs" report.html)").out, "all checks passed"));
}

}  // namespace vbake::test
