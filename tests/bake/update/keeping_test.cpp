// What an update keeps with no rays, when it gives up, and what it leaves behind.
#include "tests/bake/update/editing.h"

namespace vbake::test {
namespace {

class LitYard : public Editing {
 public:
  LitYard() {
    add_floor(4, 40);
    add_crate("Crate", 1, 1, 0.2);
    name(add_box(scene, {-2, 0.3, -2}, dvec3(0.1), dvec3(0.5), Facing::kOut), "Beacon");
    lamps = {{{2, 1, -2}, 3}};
    set_lights("1", "0.5", "[4, 2, 1]");
  }

  void set_lights(const std::string& sun, const std::string& sky, const std::string& beacon,
                  const std::string& more = "") {
    config = more + "\nsun = [1, 2, 1]\nsun-color = " + sun + "\nsky = " + sky +
             "\n[[rule]]\npath = 'Beacon'\ngroup = 'beacon'\nemit = " + beacon + "\n";
  }

  void check_whole(const std::string& flags, const std::string& reason) const {
    const Json json = run_bake("-o b.h5 " + flags);
    CAPTURE(flags, json["update"]);
    CHECK(has(json["update"]["why_whole"].dump(), reason));
    CHECK(has(json["notes"].dump(), reason));
    CHECK(json["update"]["share"] == 1);
    CHECK(!Json::parse(read_result(*this / "b.h5").header.provenance).contains("update"));
  }

  static constexpr size_t kCrate = 1;
};

}  // namespace

TEST_CASE_METHOD(LitYard, "an unchanged asset traces no ray, whatever its parts are called") {
  config =
      std::string(GENERATE("", "refine = 300\n", "outputs = ['ao', 'visibility']\norbit = 4\n")) +
      config;
  bake_first();
  CHECK(update("-o a.glb")["rays"] == 0);
  diff("old.h5 a.h5 --exact", 0);
  check_valid_gltf("a.glb");
  CHECK(has(must("vbake bake in.glb --config in.toml -o a.h5 --update a.h5").err,
            "no change\nupdated a.h5: 0.0%"));
  if (has(config, "refine") || has(config, "visibility")) return;

  scene.parts[kCrate].path = "Chest";
  std::swap(scene.parts[0], scene.parts[kCrate]);
  const Json json = update();
  CHECK(json["rays"] == 0);
  CHECK(json["update"]["changes"]["added"] == Json{"Chest"});
  check_against_fresh();
}

TEST_CASE_METHOD(LitYard, "lights of another strength or colour trace no ray") {
  bake_first();
  std::string scaled;
  SECTION("the sun") { set_lights("[2, 1.5, 0.5]", "0.5", "[4, 2, 1]"), scaled = "sun"; }
  SECTION("the sky") { set_lights("1", "[0.2, 0.4, 1]", "[4, 2, 1]"), scaled = "sky"; }
  SECTION("a group") { set_lights("1", "0.5", "[0, 9, 3]"), scaled = "group beacon"; }
  SECTION("a group, to nothing") { set_lights("1", "0.5", "0"), scaled = "group beacon"; }
  SECTION("the lamps") { lamps[0].candela = 1, scaled = "lamps"; }
  SECTION("a group of lamps, to nothing") {
    config += "[[rule]]\npath = 'Lamp0'\ngroup = 'desk'\n";
    bake_first();
    config += "emit = 0", scaled = "group desk";
  }
  const Json json = update();
  CHECK(json["rays"] == 0);
  CHECK(json["update"]["changes"]["scaled"] == Json{scaled});
  check_against_fresh();
  diff("fresh.h5 old.h5", 1);
}

TEST_CASE_METHOD(LitYard,
                 "lights are scaled and a part is moved in one update, and again in the next") {
  bake_first();
  for (const char* sun : {"2", "0.5"}) {
    set_lights(sun, "0.4", "[4, 2, 1]");
    move(kCrate, kX * 0.3);
    check_partial_update(0.5);
  }
}

TEST_CASE_METHOD(LitYard, "a faint light is not scaled to outweigh the others, even step by step") {
  set_lights("1", "0.5", "0.1");
  bake_first();
  CHECK(has(must("vbake relight a.h5 --scale-group beacon=1e4 -o b.h5").err, "outweighs"));
  std::string reasons;
  for (int emit = 1; emit < 1000 && !has(reasons, "outweighs"); emit *= 3) {
    set_lights("1", "0.5", std::to_string(emit));
    reasons += update()["update"]["why_whole"].dump();
  }
  CHECK(reasons.starts_with("nullnull"));
  CHECK(has(reasons, "outweighs"));
}

TEST_CASE_METHOD(Gate, "a stored update keeps its sun apart, and can be updated again") {
  write("in.toml", "sun = [1, 2, 3]\nsun-color = 0.5\n[[rule]]\npath = 'roof'\nemit = 0.5");
  const std::string bake =
      R"(vbake bake "$SOURCE/data/overhang.gltf" --config in.toml --device cpu --json)";
  const Json json =
      Json::parse(must(bake + R"( -o a.h5 --update "$SOURCE/data/overhang-updated.h5")").out);
  CHECK(json["rays"] == 0);
  CHECK(Json::parse(read_result(*this / "a.h5").header.provenance)["update"]["updates"] == 2);
  must(bake + " -o fresh.h5");
  diff("fresh.h5 a.h5", 0);
}

TEST_CASE_METHOD(LitYard, "a result that has lost what an update needs still opens") {
  bake_first();
  alter([](Result& result) { result.basis.reset(); });
  must("vbake export b.h5 -o b.glb");
  check_whole("--update b.h5", "did not store");
}

TEST_CASE_METHOD(LitYard, "relight scales the sun, the lamps and a group, each alone") {
  if (GENERATE(false, true)) lamps.clear();
  bake_first();
  must(
      "vbake relight a.h5 --scale-sun 4 --scale-group beacon=0,2,1 -o half.h5 && "
      "vbake relight half.h5 --scale-sun 0.5,0.25,0.5 --scale-lamps 0.5 -o a.h5 -o a.glb");
  set_lights("[2, 1, 2]", "0.5", "[0, 4, 1]");
  for (PointLamp& lamp : lamps) lamp.candela /= 2;
  check_against_fresh();
  CHECK(Json::parse(read_result(*this / "a.h5").header.settings)["relit"]["scales"]["sun"] ==
        Json{2, 1, 2});
  CHECK(!has(read("a.glb"), "SUN"));

  check_refused("vbake relight a.h5 --scale-group bacon=2 -o b.h5", {"bacon", "beacon"});
  check_refused("vbake relight a.h5 --scale-group beacon -o b.h5", {"brake=2"});
  check_refused("vbake relight a.h5 --scale-sun=-1 -o b.h5", {"from 0"});
  check_refused("vbake relight a.h5 --scale-sun 2 --sky-rotation 9 -o b.h5", {"need --sky"});
  check_refused("vbake relight a.h5 --scale-sun 2 --sky 1 --no-lights -o b.h5", {"--no-lights"});
  must("vbake bake in.glb -o dull.h5 --samples 4 --config in.toml --outputs ao");
  check_refused("vbake relight dull.h5 --scale-sun 2 -o b.h5", {"no light"});
}

TEST_CASE_METHOD(LitYard, "an update that cannot be right bakes everything, and says why") {
  config = "samples = 16\n" + config;
  check_whole("--update a.h5", "there is no a.h5");
  bake_first();
  diff("a.h5 b.h5 --exact", 0);
  check_whole("--update a.h5 --bounces 1 --seed 3", "another --bounces and --seed");
  check_whole("--update a.h5 --ground", "the ground");
  check_whole("--update a.h5 --eye 0,1,0", "eyes");
  check_whole("--update a.h5 --sun 1,1,0", "a sun");
  check_whole("--update a.h5 --side back", "would save nothing");
  check_whole("--update \"$SOURCE/data/overhang-v1.h5\"", "did not store what an update needs");
  must("vbake relight a.h5 --sky 2 -o relit.h5");
  check_whole("--update relit.h5", "relit");
  check_refused("vbake bake in.glb -o b.h5 --update in.glb", {"in.glb", "not a vbake result"});
  CHECK(has(must("vbake bake in.glb -o b.h5 --config in.toml --update a.h5 --executor local --jobs "
                 "2 --json")
                .out,
            R"("why_whole": null)"));

  Scene shade;
  add_square(shade, kY, kY, 0.2, dvec3(0));
  write("shade.glb", encode_glb(shade));
  run_bake("-o a.h5 --blocker shade.glb");
  CHECK(update("--blocker shade.glb")["rays"] == 0);
  shade.positions[0].y += 0.1;
  write("shade.glb", encode_glb(shade));
  check_whole("--update a.h5 --blocker shade.glb", "blockers");

  for (const int red : {128, 129}) {
    write("sky.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + std::string(7, '\x80') +
                         static_cast<char>(red));
    check_whole("--update a.h5 --sky sky.hdr", "picture");
    must("cp b.h5 a.h5");
    CHECK(update("--sky sky.hdr --sky-intensity 2")["rays"] == 0);
  }
}

TEST_CASE_METHOD(LitYard, "an update says what changed, and its result what it is an update of") {
  add_crate("Gone", -3, 3);
  const size_t painted = add_crate("Painted", 3, 3);
  const size_t stretched = add_crate("Stretched", 3, -3);
  lamps.push_back({{-3, 0.3, 0}, 0.1, 0.8});
  bake_first();
  scene.positions[scene.parts[stretched].vertices.first].y += 0.05;
  material_of(painted).albedo.b = 0.9F;
  move(kCrate, kX * 0.1);
  lamps[1].position.z += 0.2;
  scene.parts.erase(scene.parts.begin() + 3);
  add_crate("New", 0, 3);
  CHECK(update()["update"]["changes"] ==
        Json::parse(R"({"added": ["New"], "removed": ["Gone"], "moved": ["Crate"],
      "reshaped": ["Stretched"], "materials": ["Painted"], "lamps": ["Lamp1"], "scaled": [], "settings": []})"));
  check_against_fresh();
  const Json record = Json::parse(read_result(*this / "a.h5").header.provenance)["update"];
  CHECK(record["of"]["file"] == "a.h5");
  CHECK(record["of"]["created"] ==
        Json::parse(read_result(*this / "old.h5").header.provenance)["created"]);
  CHECK(record["updates"] == 1);
  const std::string text = must("vbake bake in.glb --config in.toml -o b.h5 --update old.h5").err;
  CHECK(has(text, "moved: \"Crate\""));
  CHECK(has(text, "% of the vertices were baked again"));
}

TEST_CASE_METHOD(LitYard,
                 "an update has the same bits however it is run, and never serves a fresh bake") {
  bake_first();
  move(kCrate, kX * 0.3);
  run_bake("-o b.h5 --update a.h5 --work work");
  run_bake("-o c.h5 --update a.h5 --threads 1 --shards 3 --executor local --jobs 2");
  diff("b.h5 c.h5 --exact", 0);
  CHECK(run_bake("-o c.h5 --work work")["tasks_reused"] == 0);
  run_bake("-o d.h5");
  diff("c.h5 d.h5 --exact", 0);
  diff("b.h5 d.h5 --exact", 1);
}

TEST_CASE_METHOD(LitYard, "an update in place that is killed leaves the old result or the new") {
  bake_first();
  move(kCrate, kX * 0.3);
  run_bake("-o new.h5 --update a.h5");
  for (int milliseconds = 20; milliseconds < 300; milliseconds += 20) {
    must("cp a.h5 b.h5");
    run("timeout -s KILL " + std::to_string(milliseconds / 1000.0) +
        " vbake bake in.glb --config in.toml -o b.h5 --update b.h5 --device " + test_device());
    must("cmp a.h5 b.h5 || vbake diff new.h5 b.h5 --exact");
  }
}

TEST_CASE_METHOD(LitYard, "visibility is found again when the geometry has changed") {
  config = "outputs = ['ao', 'visibility']\norbit = 8\n" + config;
  bake_first();
  move(kCrate, kX * 0.5);
  CHECK(update()["update"]["share"] < 0.5);
  run_bake("-o fresh.h5");
  diff("fresh.h5 a.h5 --exact --outputs visibility", 0);
  diff("fresh.h5 old.h5 --exact --outputs visibility", 1);
  CHECK(update("--orbit 5")["update"]["share"] == 0);
  run_bake("-o fresh.h5 --orbit 5");
  diff("fresh.h5 a.h5 --exact --outputs visibility", 0);
}

TEST_CASE_METHOD(Editing, "new vertices follow a shadow, and stay where nothing has changed") {
  add_floor(4, 12);
  std::vector<size_t> crates;
  for (const double x : {-2.5, 2.5}) {
    for (const double z : {-2.5, 2.5})
      crates.push_back(add_crate("Crate" + std::to_string(crates.size()), x, z, 0.2));
  }
  // The rug is refined, and ends with a triangle that has no area.
  const size_t strip = name(add_square(scene, {2.5, 0.01, -2}, kY, 0.5, dvec3(0.5)), "Rug");
  scene.triangles.push_back(
      {scene.triangles.back().x, scene.triangles.back().x, scene.triangles.back().y});
  ++scene.parts[strip].triangles.count;
  config = "refine = 1200\nsun = [1, 1.5, 0.5]\nsky = 0.3\n";
  const auto list_new_near = [&](const char* file, dvec3 place, double radius) {
    const Result result = read_result(*this / file);
    std::set<std::array<double, 3>> near;
    for (const NewVertex& vertex : result.new_vertices) {
      const dvec3 p = result.positions[vertex.index];
      if (glm::distance(p, place) < radius) near.insert({p.x, p.y, p.z});
    }
    return near;
  };
  const Json first = run_bake("-o a.h5");
  CHECK(update()["triangles"] == first["triangles"]);
  for (const double x : {1.3, 0.1}) {
    move(crates.back(), kX * -1.2);
    const Json json = update();
    CAPTURE(json["update"]);
    CHECK(json["update"]["why_whole"].is_null());
    CHECK(json["new_vertices"] <= 1200);
    check_against_fresh();
    CHECK(list_new_near("a.h5", {x, 0, 2.5}, 0.6).size() >
          list_new_near("fresh.h5", {x, 0, 2.5}, 0.6).size() / 2);
    CHECK(list_new_near("a.h5", {-2.5, 0, -2.5}, 1) == list_new_near("old.h5", {-2.5, 0, -2.5}, 1));
  }
  // No crack has opened: the floor's only open edges are its outline.
  const Result result = read_result(*this / "a.h5");
  CHECK(open_length_of(result.positions,
                       std::span(result.triangles).first(result.parts[0].triangles.count)) ==
        near(32, 1e-6));
  must("vbake export a.h5 -o a.glb");
  check_valid_gltf("a.glb");
  config += "[[rule]]\npath = '*'\nrefine = false";
  CHECK(update()["new_vertices"] == 0);
}

}  // namespace vbake::test
