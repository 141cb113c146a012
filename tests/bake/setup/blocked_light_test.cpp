#include <glm/gtc/matrix_transform.hpp>
#include <numbers>

#include "tests/support/baked.h"

namespace vbake::test {
namespace {

Settings without_shadow_of(const std::string& path, Settings settings = {}) {
  settings.rules.push_back(rule_for(path));
  settings.rules.back().casts = false;
  return settings;
}

}  // namespace

TEST_CASE("a note names the bulb that shuts in a light, and its rule lets the light out") {
  Scene scene;
  add_box(scene, 2.0 * kY, dvec3(0.04), dvec3(0.5), GENERATE(Facing::kOut, Facing::kIn));
  const size_t table = add_probe(scene, dvec3(0), kY);
  double light = 100 / std::numbers::pi / 4;
  SECTION("a lamp") { scene.lamps.push_back({"lamp", false, 2.0 * kY, -kY, dvec3(100), {}, {}}); }
  SECTION("a spot") {
    scene.lamps.push_back({"lamp", false, 2.0 * kY, -kY, dvec3(100), {}, {{0.3, 0.5}}});
  }
  SECTION("a filament") {
    scene.materials[add_probe(scene, 2.0 * kY, -kY)].emission = glm::vec3(1e6);
    light = 1e6 * square_form_factor(2e-3, 2);
  }
  Settings night;
  night.sky = dvec3(0);
  const Baked shut(scene, night);
  CHECK(shut.most("illumination", table) == 0);
  CHECK(shut.note_with("shut in").ends_with("casts = false for them: \"part0\""));
  const Baked freed(scene, without_shadow_of("part0", night));
  CHECK(freed.mean("illumination", table) == near(light, 0.01));
  CHECK(freed.note_with("shut in").empty());
}

TEST_CASE("a lamp in a room or under an open shade is not shut in") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(2), dvec3(0.5), Facing::kIn);
  if (GENERATE(false, true)) add_box(scene, kY, dvec3(0.05), dvec3(0.5), Facing::kOut, 1, false);
  scene.lamps.push_back({"lamp", false, kY, -kY, dvec3(1), {}, {}});
  CHECK(Baked(scene, {}).note_with("shut in").empty());
}

TEST_CASE("a note names the dome that shuts out the sky, and its rule lets the sky in") {
  Scene scene;
  add_sphere(scene, dvec3(0.5), GENERATE(Facing::kIn, Facing::kOut), 8);
  transform(scene, glm::scale(glm::dmat4(1), dvec3(GENERATE(3, 1000))));
  const size_t box = add_box(scene, dvec3(0), dvec3(0.5), dvec3(0.5), Facing::kOut);
  const Baked shut(scene, {});
  CHECK(shut.most("ao", box) == 0);
  CHECK(shut.note_with("whole sky").ends_with("casts = false: \"part0\""));
  const Baked freed(scene, without_shadow_of("part0"));
  CHECK(freed.least("ao", box) == near(1, 1e-4));
  CHECK(freed.note_with("whole sky").empty());
}

TEST_CASE("what only hides the sky in part, or fits its contents, is no dome") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(0.9), dvec3(0.5), Facing::kOut);
  SECTION("a casing") { add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut); }
  SECTION("a roof") { add_square(scene, 2.0 * kY, -kY, 5, dvec3(0.5)); }
  SECTION("a shaft with a crowd at the bottom") {
    add_box(scene, 10.0 * kY, {2, 12, 2}, dvec3(0.5), Facing::kIn, 1, false);
    for (int i = 0; i < 300; ++i) add_probe(scene, {i / 100.0 - 1.5, 2, 0}, kY);
  }
  CHECK(Baked(scene, {}).note_with("whole sky").empty());
}

TEST_CASE("a note names a single-sided part that is inside out, and its rule mends it") {
  Scene scene;
  const size_t box = add_box(scene, 0.6 * kY, dvec3(0.5), dvec3(0.5), Facing::kIn);
  if (GENERATE(false, true)) add_square(scene, dvec3(0), kY, 3, dvec3(0.5));
  const Baked black(scene, {});
  CHECK(black.most("ao", box) == 0);
  CHECK(black.note_with("inside out").ends_with(": \"part0\""));
  Settings settings;
  settings.rules.push_back(rule_for("part0"));
  settings.rules.back().side = Side::kBack;
  const Baked mended(scene, settings);
  CHECK(mended.most("ao", box) == near(1, 1e-4));
  CHECK(mended.note_with("nearly black").empty());
}

TEST_CASE("the walls of a room are not taken for a part that is inside out") {
  Scene scene;
  Settings settings;
  add_square(scene, -1.1 * kY, kY, 4, dvec3(0.5));
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kIn);
  SECTION("with a lamp") { scene.lamps.push_back({"lamp", false, dvec3(0), -kY, kX, {}, {}}); }
  SECTION("with furniture") { add_box(scene, -0.8 * kY, dvec3(0.2), dvec3(0.5), Facing::kOut); }
  SECTION("with an eye") { settings.eyes = {dvec3(0)}; }
  CHECK(Baked(scene, settings).note_with("inside out").empty());
}

TEST_CASE("faces that each have a flipped copy are not taken for a part that is inside out") {
  Scene scene;
  const bool is_inner_first = GENERATE(false, true);
  for (const bool is_inner : {is_inner_first, !is_inner_first})
    add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), is_inner ? Facing::kIn : Facing::kOut);
  CHECK(Baked(scene, {}).note_with("inside out").empty());
}

TEST_CASE("a part that is black below the ground is not blamed on glass") {
  Scene scene;
  add_box(scene, -kY, dvec3(0.5), dvec3(0.5), Facing::kOut);
  add_box(scene, kY + 2.0 * kX, dvec3(0.5), dvec3(0.5), Facing::kOut);
  Settings settings;
  settings.ground = true;
  CHECK(Baked(scene, settings).note_with("nearly black").empty());
  settings.ground_height = 0;
  const Baked sunk(scene, settings);
  CHECK(sunk.note_with("below the ground").ends_with(": \"part0\""));
  CHECK(sunk.note_with("glass").empty());
}

TEST_CASE("a note names the layers at which rays are stopped") {
  const int layers = GENERATE(60, 80);
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  for (int layer = 1; layer <= layers; ++layer)
    scene.materials[add_square(scene, layer * 0.01 * kY, kY, 5, dvec3(1))].transmission = 1;
  Settings settings;
  settings.outputs = {"ao"};
  settings.samples = 4;
  CHECK(has(Baked(scene, settings).note_with("limit of 64"), "\"part65\"") == (layers > 64));
}

}  // namespace vbake::test
