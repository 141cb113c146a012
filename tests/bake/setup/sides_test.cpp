#include "io/demo/car.h"
#include "tests/support/baked.h"

namespace vbake::test {
namespace {

const std::string kTurned = "only at the back";
const std::string kInDoubt = "though a room lies behind";

Scene double_sided(Scene scene) {
  for (Material& material : scene.materials) material.double_sided = true;
  return scene;
}

// Makes the last two parts one.
void join_last_parts(Scene& scene) {
  const Part last = scene.parts.back();
  scene.parts.pop_back();
  scene.parts.back().vertices.count += last.vertices.count;
  scene.parts.back().triangles.count += last.triangles.count;
}

}  // namespace

TEST_CASE("a double-sided piece that is inside out is turned, and its sound neighbour is not") {
  Scene scene;
  add_box(scene, 0.5 * kY, {1, 0.5, 1}, dvec3(0.5), Facing::kOut);
  const double bottom = GENERATE(1.002, 0.99);  // over the body, or sunk into it
  for (const Facing facing : {Facing::kIn, Facing::kOut})
    add_box(scene, {facing == Facing::kIn ? -0.5 : 0.5, bottom + 0.02, 0}, {0.2, 0.02, 0.2},
            dvec3(0.5), facing);
  join_last_parts(scene);
  scene.parts[1].flat = GENERATE(false, true);
  const auto top_of = [&](const Baked& baked, size_t badge) {
    return baked.at("ao", scene.parts[1].vertices.first + 24 * badge + 12)[0];
  };
  const Baked baked(double_sided(scene), {});
  CHECK(top_of(baked, 0) == near(1, 1e-4));
  CHECK(top_of(baked, 1) == near(1, 1e-4));
  CHECK(baked.note_with(kTurned).ends_with(": \"part1\""));
  CHECK(baked.at("bent_normal", scene.parts[1].vertices.first + 12)[1] == near(1, 1e-4));

  Settings front;
  front.side = Side::kFront;
  CHECK(top_of(Baked(double_sided(scene), front), 0) == 0);
  CHECK(top_of(Baked(scene, {}), 0) == 0);
}

TEST_CASE("a flipped face of a closed body is turned") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut, 1, false);
  const size_t lid = add_square(scene, kY, -kY, 1, dvec3(0.5));
  const Baked baked(double_sided(scene), {});
  CHECK(baked.least("ao", 0) == near(1, 1e-4));
  CHECK(baked.least("ao", lid) == near(1, 1e-4));
}

TEST_CASE("a shell that faces inwards is a room if it holds or lets in anything") {
  Scene scene;
  Settings settings;
  bool is_room = true;
  const bool lid = GENERATE(true, false);
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kIn, 1, lid);
  SECTION("nothing") { is_room = !lid; }
  SECTION("furniture") { add_box(scene, -0.9 * kY, dvec3(0.1), dvec3(0.5), Facing::kOut); }
  SECTION("sunk furniture") { add_box(scene, -0.95 * kY, dvec3(0.1), dvec3(0.5), Facing::kOut); }
  SECTION("a lamp") { scene.lamps.push_back({"lamp", false, dvec3(0), -kY, dvec3(1), {}, {}}); }
  SECTION("an eye") { settings.eyes = {dvec3(0)}; }
  settings.outputs = {"ao"};
  const Baked baked(double_sided(scene), settings);
  CHECK(baked.note_with(kTurned).empty() == is_room);
  CHECK((baked.most("ao", 0) < 0.9) == is_room);
}

TEST_CASE("an eye inside a double-sided room that faces outwards turns it") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut);
  Settings settings;
  settings.eyes = {dvec3(0.2)};
  CHECK(Baked(double_sided(scene), settings).most("ao", 0) == 0);
}

TEST_CASE("a ceiling that faces a sealed attic is turned to the daylit room below") {
  Scene scene;
  add_box(scene, 0.5 * kY, {1, 0.5, 1}, dvec3(0.5), Facing::kIn, 1, false);
  const size_t floor = add_square(scene, 1.5 * kY, -kY, 3, dvec3(0.5));
  transform(scene, glm::dmat4(glm::dmat3(1, 0, 0, 0, -1, 0, 0, 0, -1)));
  // Upside down, the open box is an attic, and this sheet closes it.
  const size_t ceiling = add_square(scene, -kY, kY, 1.1, dvec3(0.5));
  const Baked baked(double_sided(scene), {});
  CHECK(baked.least("illumination", ceiling) > 0.01);
  CHECK(!has(baked.note_with(kTurned), scene.parts[floor].path));
}

TEST_CASE("a wall that faces out of a room gets a note, until an eye says which side is seen") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kIn, 1, false);
  add_square(scene, kY, kY, 1, dvec3(0.5));
  Settings settings;
  settings.outputs = {"ao"};
  CHECK(Baked(double_sided(scene), settings).note_with(kInDoubt).ends_with(": \"part1\""));
  const bool is_inside = GENERATE(true, false);
  settings.eyes = {is_inside ? dvec3(0) : 3.0 * kY};
  const Baked seen(double_sided(scene), settings);
  CHECK(seen.note_with(kInDoubt).empty());
  CHECK(seen.mean("ao", 1) == near(is_inside ? 0 : 1, 1e-4));
}

TEST_CASE("the roof of a car's cabin is not taken for a wall that faces out of a room") {
  Settings settings;
  settings.outputs = {"ao"};
  settings.ground = GENERATE(false, true);
  CHECK(Baked(double_sided(generate_car(20000)), settings).note_with(kInDoubt).empty());
}

TEST_CASE("a ceiling that faces a draughty attic is turned to the room below") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kIn, 1, false);
  add_square(scene, kY, kY, 1, dvec3(0.5));
  add_square(scene, 1.3 * kY, kY, 1.2, dvec3(0.5));
  Settings settings;
  settings.outputs = {"ao"};
  CHECK(Baked(double_sided(scene), settings).note_with(kTurned).ends_with(": \"part1\""));
}

TEST_CASE("a floor that shows only around a rug keeps its front") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 2, dvec3(0.5));
  add_box(scene, 0.0015 * kY, {1.85, 0.0015, 1.85}, dvec3(0.5), Facing::kOut);
  CHECK(Baked(double_sided(scene), {}).note_with(kTurned).empty());
}

TEST_CASE("a ceiling over a floor keeps its front") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 20, dvec3(0.5));
  add_square(scene, 2.5 * kY, -kY, 20, dvec3(0.5));
  CHECK(Baked(double_sided(scene), {}).note_with(kTurned).empty());
}

TEST_CASE("cards that differ only in winding bake by the side that is asked for") {
  Scene scene;
  add_probe(scene, {-1, 1, 0}, kY);
  add_probe(scene, {1, 1, 0}, -kY);
  Settings settings;
  settings.ground = true;
  settings.ground_height = 0;
  settings.sun = kY;
  // The top gets the sky and the sun, and the underside what the ground reflects of those.
  constexpr double kTop = 2;
  constexpr double kUnder = 0.3 * kTop;
  const auto [side, up, down] = GENERATE_COPY(
      table<Side, double, double>({{Side::kFront, kTop, kUnder},
                                   {Side::kBack, kUnder, kTop},
                                   {Side::kBoth, (kTop + kUnder) / 2, (kTop + kUnder) / 2},
                                   {Side::kAuto, kTop, kTop}}));
  if (GENERATE(false, true)) {
    settings.side = side;
  } else {
    settings.side = Side::kFront;
    settings.rules.push_back(rule_for("*"));
    settings.rules[0].side = side;
  }
  const Baked baked(double_sided(scene), settings);
  CHECK(baked.mean("illumination", 0) == near(up, 0.005));
  CHECK(baked.mean("illumination", 1) == near(down, 0.005));
}

TEST_CASE("both sides of an open card have the mean of two lobes, and bounce each its own light") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5), 16);
  Settings settings;
  settings.side = Side::kBoth;
  const Baked open(scene, settings);
  CHECK(open.most("occlusion_sh", 0, 1) == near(0, 1e-4));
  CHECK(open.least("occlusion_sh", 0, 8) == near(reference_sh(8, kY) / 4, 1e-4));

  const size_t below = add_probe(scene, -0.5 * kY, kY);
  settings.sky = dvec3(0);
  settings.sun = kY;
  CHECK(Baked(scene, settings).most("illumination", below) == 0);
}

}  // namespace vbake::test
