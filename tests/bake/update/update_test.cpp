// Whether an update finds all that an edit changes.
#include <numbers>
#include <random>

#include "tests/bake/update/editing.h"

namespace vbake::test {
namespace {

class Yard : public Editing {
 public:
  explicit Yard(uint32_t seed) : random_(seed) {
    add_floor();
    name(add_box(scene, {0, 0.6, -3}, {3, 0.6, 0.1}, {0.8, 0.2, 0.2}, Facing::kOut, 12), "Wall");
    for (int i = 0; i < 8; ++i) add_some_crate();
    lamps = {{{2, 0.6, 2}, 0.5, 1.5}, {{-1, 5, 1}, 30}};
    config = "sun = [1, 1.2, 0.6]\nsky = 0.5\n";
  }

  void edit_at_random() {
    const size_t crate = 2 + random_() % (scene.parts.size() - 2);
    const Range own = scene.parts[crate].vertices;
    switch (random_() % 8) {
      case 0:
        return add_some_crate();
      case 1:
        scene.parts.erase(scene.parts.begin() + static_cast<ptrdiff_t>(crate));
        return;
      case 2:
        material_of(crate).albedo = {between(0, 1), between(0, 1), between(0, 1)};
        return;
      case 3:
        for (uint32_t v = own.first; v < own.end(); ++v) scene.positions[v].y *= 1.5;
        return;
      case 4:
        lamps[0].position += dvec3(between(-0.4, 0.1), 0, between(-0.4, 0.1));
        return;
      case 5:
        material_of(crate).transmission = 1 - material_of(crate).transmission;
        return;
      default:
        move(crate, {between(-0.2, 0.2), 0, between(-0.2, 0.2)});
    }
  }

 private:
  double between(double low, double high) {
    return std::lerp(low, high, static_cast<double>(random_()) * 0x1p-32);
  }

  void add_some_crate() {
    const dvec3 numbers{between(-3, 3), between(-2.6, 3), between(0.08, 0.25)};
    add_crate("Crate" + std::to_string(crates_++), numbers.x, numbers.y, numbers.z);
  }

  std::mt19937 random_;
  int crates_ = 0;
};

}  // namespace

TEST_CASE("each of 20 random edits in a row agrees with a fresh bake") {
  Yard yard(1);
  yard.bake_first();
  for (int edit = 1; edit <= 20; ++edit) {
    yard.edit_at_random();
    const Json update = yard.update()["update"];
    CAPTURE(edit, update);
    CHECK(update["why_whole"].is_null());
    yard.check_against_fresh();
  }
  CHECK(Json::parse(read_result(yard / "a.h5").header.provenance)["update"]["updates"] == 20);
}

TEST_CASE("random edits agree with a fresh bake under every fit and with other outputs") {
  const auto [seed, keys] =
      GENERATE(table<uint32_t, std::string>({{2, "fit = 'point'"},
                                             {3, "fit = 'area'"},
                                             {4, "outputs = ['ao']\nmax-distance = 0.5"},
                                             {5, "outputs = ['illumination_sh', 'bent_normal']"},
                                             {6, "eye = [[0, 1.5, 3]]\nground = true"}}));
  Yard yard(seed);
  yard.config += keys;
  yard.bake_first();
  for (int edit = 0; edit < 3; ++edit) {
    yard.edit_at_random();
    const Json update = yard.update()["update"];
    CAPTURE(keys, update);
    CHECK(update["why_whole"].is_null());
  }
  CAPTURE(keys);
  yard.check_against_fresh();
}

TEST_CASE_METHOD(Editing, "a small box moved on a large floor takes under a quarter of the rays",
                 "[agreement]") {
  add_floor();
  const size_t box = add_crate("Box", 1, 1);
  bake_first();
  move(box, {0.3, 0, 0.1});
  const Json json = update();
  CHECK(json["update"]["changes"]["moved"] == Json{"Box"});
  CHECK(json["rays"].get<double>() < check_against_fresh() / 4);
  diff("fresh.h5 old.h5 --allow-moves", 1);

  const Result old = read_result(*this / "old.h5");
  const Result now = read_result(*this / "a.h5");
  for (size_t v = 0; v < now.positions.size(); ++v) {
    if (glm::distance(now.positions[v], dvec3(1, 0, 1)) > 3)
      REQUIRE(now.data.at("ao").values[v] == old.data.at("ao").values[v]);
  }
}

TEST_CASE_METHOD(Editing, "changes that are each too faint to bake again do not add up") {
  add_floor();
  const size_t roof = name(add_square(scene, {-2, 0.4, -2}, -kY, 0.5, dvec3(0.1), 4), "Roof");
  bake_first();
  must("cp a.h5 first.h5");
  const auto light_below = [&](const char* file) {
    const Result result = read_result(*this / file);
    const auto vertex =
        std::ranges::find(result.positions, dvec3(-2, 0, -2)) - result.positions.begin();
    return result.data.at("illumination").values.at(3 * static_cast<size_t>(vertex));
  };
  int kept = 0;
  for (int edit = 0; edit < 40; ++edit) {
    material_of(roof).albedo += 0.015F;
    update();
    if (light_below("a.h5") == light_below("old.h5")) ++kept;
  }
  CHECK(kept > 10);
  check_against_fresh();
  diff("fresh.h5 first.h5", 1);
}

TEST_CASE_METHOD(Editing, "a shutter over a room's only window changes all of the room") {
  add_floor();
  const dvec3 white(0.8);
  name(add_box(scene, {0, 0.6, 0}, {1, 0.5, 1}, white, Facing::kIn, 10, false), "Room");
  name(add_rectangle(scene, {-0.1, 1.1, 0}, kX * 0.9, kZ, white, 10), "Ceiling");
  name(add_rectangle(scene, {0.9, 1.1, -0.1}, kX * 0.1, kZ * 0.9, white, 4), "Rest");
  const size_t shutter = name(add_square(scene, {0.9, 1.101, 0.9}, kY, 0.11, white), "Shutter");
  config = "side = 'front'\n" +
           std::string(GENERATE("sky = 5", "sky = 0.01\nsun = [0.1, 1, 0.1]\nsun-color = 20"));
  const double opening = GENERATE(0.25, -0.25);
  if (opening < 0) move(shutter, kZ * opening);
  bake_first();
  move(shutter, -kZ * opening);
  check_partial_update(0.6);
}

TEST_CASE_METHOD(Editing, "a thin pole in a low sun moves a shadow that crosses the floor") {
  add_floor();
  const size_t pole =
      name(add_box(scene, {3.5, 0.5, 0}, {0.02, 0.5, 0.02}, dvec3(0.5), Facing::kOut), "Pole");
  config = "sun = [7, 1, 0]\nsun-color = 8\nsky = 0.1\nfit = '" +
           std::string(GENERATE("surface", "point")) + "'";
  bake_first();
  move(pole, kZ * 0.5);
  check_partial_update(0.8);
}

TEST_CASE_METHOD(Editing, "a small bright emitter lights what is far from it") {
  add_floor();
  name(add_box(scene, {-2, 0.5, 0}, {0.05, 0.5, 1}, dvec3(0.8), Facing::kOut, 8), "Screen");
  const size_t spark =
      name(add_box(scene, {0, 0.03, 0}, dvec3(0.004), dvec3(0), Facing::kOut), "Spark");
  config = "sky = 0.3\n[[rule]]\npath = 'Spark'\nemit = 20000\n";
  bake_first();
  move(spark, {-1, 0, 0.5});
  check_partial_update(0.8);
}

TEST_CASE_METHOD(Editing, "a shadow is found on what a particle could miss") {
  add_floor();
  const size_t shade = name(add_square(scene, {2, 1.5, 2}, -kY, 0.3, dvec3(0)), "Shade");
  config = "sun = [0, 1, 0]\nsky = 0.05\n";
  size_t receiver = 0;
  SECTION("a speck in the air") { receiver = add_square(scene, {-2, 1, -2}, kY, 2e-4, dvec3(0)); }
  SECTION("glass that casts nothing") {
    receiver = add_square(scene, {-2, 1, -2}, kY, 0.2, dvec3(1), 2);
    material_of(receiver).transmission = 1;
    config += "glass = 'clear'";
  }
  SECTION("the second of two surfaces that coincide") {
    add_square(scene, {-2, 1, -2}, kY, 0.2, dvec3(1), 8);
    receiver = add_square(scene, {-2, 1, -2}, kY, 0.2, dvec3(1), 3);
  }
  SECTION("another level of detail") {
    name(add_square(scene, {-2, 1.2, -2}, kY, 0.2, dvec3(1), 4), "Mat_LOD0");
    receiver = name(add_square(scene, {-2, 1, -2}, kY, 0.2, dvec3(1), 2), "Mat_LOD1");
  }
  bake_first();
  move(shade, {-4, 0, -4});
  CHECK(update()["update"]["why_whole"].is_null());
  const Range own = scene.parts[receiver].vertices;
  const Result before = read_result(*this / "old.h5");
  const Result after = read_result(*this / "a.h5");
  for (size_t v = own.first; v < own.end(); ++v) {
    CHECK(before.data.at("illumination").values[3 * v] > 0.9);
    CHECK(after.data.at("illumination").values[3 * v] < 0.1);
  }
}

TEST_CASE_METHOD(Editing, "a shadow that a spinning blade only passes through changes its light") {
  add_floor();
  name(add_rectangle(scene, kY, kZ * 0.03, kX * 0.8, dvec3(0.5), 12), "Blade");
  const size_t shade = name(add_square(scene, {2, 1.05, 2}, -kY, 0.2, dvec3(0)), "Shade");
  config =
      "sun = [0, 1, 0]\nsky = 0.05\n[[rule]]\npath = 'Blade'\nspin = true\naxle = [0, 1, 0]\nhub = "
      "[0, 1, 0]";
  bake_first();
  move(shade, {-2, 0, -1.5});
  check_partial_update(0.5);
  CHECK(changed_parts(diff("old.h5 a.h5 --allow-moves", 1)).contains("Blade"));
}

TEST_CASE_METHOD(Editing, "a moved lamp reaches a lone speck, and what receives no shadow") {
  add_floor();
  const bool is_speck = GENERATE(false, true);
  const size_t part =
      name(add_square(scene, {0, 6, 0}, kY, is_speck ? 1e-3 : 0.5, dvec3(0)), "Target");
  config = is_speck ? "sky = 0" : "sky = 0\n[[rule]]\npath = 'Target'\nreceives = false";
  lamps = {{{3, 7, 0}, std::numbers::pi, 3}};
  bake_first();
  lamps[0].position.x = 0;
  CHECK(update()["update"]["why_whole"].is_null());
  CHECK(read_result(*this / "a.h5")
            .data.at("illumination")
            .values[size_t{3} * scene.parts[part].vertices.first] > 0.5);
}

TEST_CASE_METHOD(Editing, "a spot of another vertex colour changes the light near it") {
  add_floor();
  const size_t wall = name(add_square(scene, {0, 1, -1}, kZ, 1, dvec3(1), 16), "Wall");
  scene.parts[wall].has_colors = true;
  scene.colors.assign(scene.positions.size(), glm::vec4(1));
  config = "sun = [0, 0.2, 1]\nsky = 0.1";
  bake_first();
  for (size_t v = scene.parts[wall].vertices.first; v < scene.positions.size(); ++v) {
    if (glm::distance(scene.positions[v], dvec3(0, 0.2, -1)) < 0.3) scene.colors[v] = {1, 0, 0, 1};
  }
  check_partial_update(0.3);
}

TEST_CASE_METHOD(Editing, "a narrow spot lamp takes its light along") {
  add_floor();
  name(add_square(scene, {0, 0.5, -3}, kZ, 0.5, dvec3(0.5), 40), "Screen");
  lamps = {{{-0.2, 0.5, 3}, 3e5, 100, 0.008}};
  bake_first();
  lamps[0].position.x = 0.2;
  check_partial_update(0.8);
}

TEST_CASE_METHOD(Editing, "a faint lamp that has moved is right when it is later turned up") {
  add_floor();
  lamps = {{{-2, 0.3, 0}, 0.05, 1}};
  config = "sky = 20";
  bake_first();
  lamps[0].position.x = 2;
  update();
  config = "sky = 0.001";
  CHECK(update()["rays"] == 0);
  check_against_fresh();
}

TEST_CASE_METHOD(Editing, "a layer that starts or stops being a decal changes the floor under it") {
  add_floor();
  // It lies just too high to be a decal, until the asset grows.
  const size_t sheet = name(add_square(scene, {0, 0.037, 0}, kY, 0.5, dvec3(0.1), 4), "Sheet");
  material_of(sheet).transmission = 1;
  bake_first();
  add_crate("Far", 6.5, 0);
  check_partial_update(0.5);
  config = "[[rule]]\npath = 'Sheet'\ncasts = true";
  check_partial_update(0.5);
}

TEST_CASE_METHOD(Editing, "a lamp that makes a box a room counts even for ao") {
  add_floor();
  name(add_box(scene, {0, 1, 0}, dvec3(0.3), dvec3(0.5), Facing::kIn, 4), "Hut");
  lamps = {{{3, 1, 3}}};
  config = "outputs = ['ao']";
  bake_first();
  lamps[0].position = kY;
  check_partial_update(0.5);
}

TEST_CASE_METHOD(Editing, "a piece that an edit turns to its other side is baked there") {
  add_floor();
  const size_t panel = name(add_square(scene, {0, 1, 0}, kY, 0.3, dvec3(0.5), 8), "Panel");
  const size_t lid = name(add_square(scene, {2, 1.002, 2}, kY, 0.5, dvec3(0.5)), "Lid");
  bake_first();
  move(lid, {-2, 0, -2});
  check_partial_update(0.8);
  const uint32_t first = scene.parts[panel].vertices.first;
  CHECK(std::ranges::count(read_result(*this / "a.h5").basis.value().setup.turned_vertices,
                           first) == 1);
  move(lid, {2, 0, 2});
  check_partial_update(0.8);
}

TEST_CASE_METHOD(Editing, "an edit within one part of a single mesh is local too") {
  const size_t floor = add_floor();
  add_crate("Post", -3, -3, 0.3);
  bake_first();
  for (uint32_t v = 0; v < scene.parts[floor].vertices.count; ++v) {
    if (glm::distance(scene.positions[v], dvec3(1, 0, 1)) < 0.2) scene.positions[v].y = 0.3;
  }
  check_partial_update(0.2);
  CHECK(update()["rays"] == 0);
}

}  // namespace vbake::test
