#include <stb_image_write.h>

#include "io/gltf/gltf.h"
#include "tests/support/catch.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"
#include "tests/support/scenes.h"

namespace vbake::test {
namespace {

// A ball on a floor, in the middle of the scene's bounds.
Scene make_yard(dvec3 ball_color) {
  Scene scene;
  scene.parts[add_sphere(scene, ball_color, Facing::kOut, 16)].path = "Ball";
  for (dvec3& position : scene.positions) position = position * 0.5 + 0.5 * kY;
  scene.parts[add_square(scene, dvec3(0), kY, 2, dvec3(0.6), 64)].path = "Floor";
  return scene;
}

Bytes encode_tiled_yard(bool is_new) {
  Scene scene = make_yard(is_new ? dvec3(0.1, 0.1, 0.8) : dvec3(0.8, 0.1, 0.1));
  if (!is_new)
    scene.parts[add_box(scene, {-1.4, 0.2, 1.4}, dvec3(0.2), dvec3(0.5), Facing::kOut)].path =
        "Crate";
  for (int i = 0; i < 35; ++i)
    scene.parts[add_square(scene, {0.1 * i - 1.7, is_new ? 0.55 : 0.5, -1.5}, kY, 0.02, dvec3(0.5))]
        .path = fmt::format("{}/Tile{}", i % 2 == 0 ? "Left" : "Right", i / 2);
  for (Part& part : scene.parts)
    part.path.insert(0, "Sketchfab_model/RootNode/Exported_scene_final/");
  return encode_glb(scene);
}

}  // namespace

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

TEST_CASE_METHOD(Sandbox,
                 "of two faces that lie back to back the report shows and picks the front") {
  Scene scene;
  for (const Facing facing : {Facing::kIn, Facing::kOut, Facing::kIn})
    add_box(scene, dvec3(0), dvec3(1), dvec3(0.8), facing);
  write("in.glb", encode_glb(scene));
  must("vbake bake in.glb -o a.h5 && vbake report a.h5 -o report.html");
  CHECK(has(must(R"(node "$SOURCE/tests/readers/report_sides.mjs" report.html)").out,
            "all checks passed"));
}

// The checks are in tests/readers/report_changes.mjs.
TEST_CASE_METHOD(Sandbox,
                 "a comparison's page leads to each change, by keyboard and without WebGL") {
  write("old.glb", encode_tiled_yard(false));
  write("new.glb", encode_tiled_yard(true));
  must(
      "mkdir old new && vbake bake old.glb -o old/yard.h5 && vbake bake new.glb -o new/yard.h5 "
      "--seed 20261225 && "
      "vbake report new/yard.h5 --against old/yard.h5 -o many.html");

  Scene shade;
  add_square(shade, {1, 0.3, 1}, -kY, 0.1, dvec3(0));
  write("shade.glb", encode_glb(shade));
  write("in.glb", encode_glb(make_yard(dvec3(0.6))));
  const HdrImage sky = make_sky(32, [](dvec3 d) { return dvec3(3, 2, 1) * (1.1 + d.x); });
  stbi_write_hdr((*this / "sky.hdr").c_str(), sky.width, sky.height, 3, sky.rgb.data());
  must(
      "vbake bake in.glb --sky sky.hdr -o a.h5 && vbake bake in.glb --sky sky.hdr -o b.h5 --seed 1 "
      "--blocker shade.glb && "
      "rm sky.hdr && vbake report b.h5 --against a.h5 -o small.html");
  CHECK(has(must(R"(node "$SOURCE/tests/readers/report_changes.mjs")").out, "all checks passed"));
}

}  // namespace vbake::test
