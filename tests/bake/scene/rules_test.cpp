#include <glm/gtc/matrix_transform.hpp>

#include "bake/result/result_file.h"
#include "io/glob.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// A closed cylinder of radius 0.3 about the X axis, with its tread as a part.
Scene make_wheel(dvec3 hub, double steering) {
  Scene wheel;
  add_sphere(wheel, dvec3(0), Facing::kOut, 16);
  const glm::dmat4 one(1);
  transform(wheel, glm::translate(one, hub) * glm::rotate(one, steering, kY) *
                       glm::rotate(one, M_PI / 2, kZ) * glm::scale(one, {0.3, 0.1, 0.3}));
  return wheel;
}

}  // namespace

TEST_CASE("a path pattern matches a node anywhere and what is below it") {
  const std::string path = "car/wheel#1/rim [a]:2";
  for (const char* pattern :
       {"car", "wheel", "wheel#1", "wh*", "/car/wheel", "car/*/rim*", "rim [a]", "rim [a]:2"})
    CHECK(matches_node_or_above(pattern, path));
  for (const char* pattern : {"ca", "/wheel", "wheel#0", "car/rim*", "car*rim*", "Wheel", ""})
    CHECK(!matches_node_or_above(pattern, path));
  CHECK(matches_node("rim*", path));
  CHECK(!matches_node("wheel", path));
}

TEST_CASE("rules change what a part casts and receives and reflects") {
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  add_square(scene, kY, -kY, 1, {0.5, 0.25, 0}, 8);
  const double roof = square_form_factor(1, 1);
  Settings settings = with_samples(4096);
  Rule& rule = settings.rules.emplace_back(rule_for("part1"));
  dvec3 expected(1);
  SECTION("casts") { rule.casts = false; }
  SECTION("receives") {
    rule.paths = {"part0"};
    rule.receives = false;
    settings.ground = true;
    settings.ground_height = 0.5;
    settings.ground_albedo = dvec3(0);
  }
  SECTION("what receives nothing still casts and reflects") {
    rule.receives = false;
    expected = 1 - roof + roof * dvec3(0.5, 0.25, 0);
  }
  SECTION("glass by material") {
    rule.paths.clear();
    rule.materials = {"*1"};
    rule.glass = Glass::kTinted;
    settings.bounces = 0;
    expected = 1 - roof + roof * dvec3(0.5, 0.25, 0);
  }
  SECTION("albedo by mesh where a later rule wins") {
    rule.albedo = dvec3(1);
    Rule& later = settings.rules.emplace_back();
    later.meshes = {"part[1-9]"};
    later.albedo = kZ;
    expected = 1 - roof + roof * kZ;
  }
  const Baked baked(scene, settings);
  check_near(baked.mean3("illumination", 0), expected, 0.005);
  CHECK(baked.report().notes.empty());
}

TEST_CASE("a part takes more samples by its factor") {
  Settings settings = with_samples(32);
  const auto count_traced_rays = [&] {
    const Baked baked(make_still_life(), settings);
    return std::ranges::find(baked.report().execution.times, "trace", &PassTime::pass)->rays;
  };
  const uint64_t plain = count_traced_rays();
  settings.rules.push_back(rule_for("part*"));
  settings.rules[0].sample_factor = 8;
  CHECK(count_traced_rays() > 6 * plain);
}

TEST_CASE("a rule's faults are named with its line") {
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(make_still_life()));
  const std::string bake = "vbake bake in.glb -o out.h5 --config a.toml";
  sandbox.write("a.toml", "samples = 4\n[[rule]]\npath = 'bonnet'\ncasts = false\n");
  CHECK(has(sandbox.must(bake).err, "a.toml:2 matches nothing"));
  const auto [text, place, cause] = GENERATE(table<std::string, const char*, const char*>(
      {{"[[rule]]\npath = 'a'\ncast = false", "a.toml:3", "casts"},
       {"[[rule]]\npath = 'a'\nsamples = 9", "a.toml:3", "above the first table"},
       {"[[rule]]\npath = 'a'\ncasts = 'no'", "a.toml:3", "true or false"},
       {"\n[[rule]]\ncasts = false", "a.toml:2", "needs a path"},
       {"[[rule]]\npath = 'a'\nalbedo = 2", "a.toml:1", "albedo"},
       {"[[rule]]\npath = 'a'\ngroup = '../b'", "a.toml:1", "group"},
       {"[rule]\npath = 'a'", "a.toml:1", "[[rule]]"},
       {"[[pose]]\npath = 'door'", "in.glb", "door"}}));
  sandbox.write("a.toml", text);
  sandbox.check_refused(bake, {place, cause});
}

TEST_CASE("a blocker shadows and reflects but is no part of the result") {
  Scene asset;
  add_square(asset, dvec3(0), kY, 0.01, dvec3(0));
  Scene garage;
  add_square(garage, 30.0 * kY, glm::dvec3(0.001, -1, 0.002), 30, dvec3(0.5));
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(asset));
  sandbox.write("garage.glb", encode_glb(garage));
  sandbox.must("vbake bake in.glb --blocker garage.glb -o out.h5 --samples 8192");
  Result result = read_result(sandbox / "out.h5");
  CHECK(result.positions.size() == 4);
  CHECK(result.data["ao"].values[0] == near(1 - square_form_factor(1, 1), 0.005));
  CHECK(result.data["illumination"].values[0] == near(1 - square_form_factor(1, 1) / 2, 0.005));
}

TEST_CASE("a level of detail is shadowed by the shared parts and never by another level") {
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  add_probe(scene, -0.0001 * kY, kY);
  add_square(scene, kY, -kY, 1, dvec3(0.5), 8);
  const size_t low_floor = add_square(scene, -0.01 * kY, kY, 40, dvec3(0));
  Settings settings = with_samples(4096, 1);
  SECTION("by rules") {
    settings.rules = {rule_for("part0"), rule_for("part[13]")};
    settings.rules[0].lods = {0};
    settings.rules[1].lods = {1};
  }
  SECTION("by MSFT_lod") {
    Document document = gltf::parse_document(encode_glb(scene));
    document.json["nodes"][0]["extensions"]["MSFT_lod"]["ids"] = {1};
    document.json["nodes"][1]["children"] = {low_floor};
    document.json["scenes"][0]["nodes"] = {0, 2};
    scene = load(document).scene;
    REQUIRE(scene.parts.size() == 4);
  }
  const Baked baked(scene, settings);
  const double roof = square_form_factor(1, 1);
  CHECK(baked.mean("ao", 0) == near(1 - roof, 0.005));
  CHECK(baked.mean("ao", 1) == near(1 - roof, 0.005));
  // Only the second level has the black floor, which leaves the roof no light to reflect.
  CHECK(baked.mean("illumination", 0) == near(1 - roof / 2, 0.005));
  CHECK(baked.mean("illumination", 1) == near(1 - roof, 0.005));
}

TEST_CASE("steered wheels in one part are each found and averaged over their turn") {
  Scene scene = make_wheel({20, 0.3, 0}, 0.5);
  append(scene, make_wheel({-20, 0.3, 0}, -0.25));
  scene.parts[0].vertices.count *= 2;
  scene.parts[0].triangles.count *= 2;
  scene.parts.pop_back();
  Settings settings = with_samples(1024, 0);
  settings.ground = true;
  settings.sun = kY;
  settings.rules.push_back(rule_for("part0"));
  settings.rules[0].spin = true;
  const Baked baked(scene, settings);
  CHECK(has(baked.report().notes.at(0) + baked.report().notes.at(1),
            "hub = [20, 0.3, 0], axle = [0.8776, 0, -0.4794]"));
  CHECK(has(baked.report().notes.at(0) + baked.report().notes.at(1),
            "hub = [-20, 0.3, 0], axle = [0.9689, 0, 0.2474]"));
  // A convex wheel sees (1 + y) / 2 of the sky, and y averages to zero.
  CHECK(baked.least("ao", 0) == near(0.5, 0.025));
  CHECK(baked.most("ao", 0) == near(0.5, 0.025));
  // Round the tread, the mean of a clamped cosine is 1 / pi, less the slant of nearby normals.
  const size_t tread = 8 * 33;
  for (size_t v = tread; v < tread + 33; v += 4) {
    CHECK(baked.at("illumination_lights", v)[0] == near(0.97 / M_PI, 0.035));
    CHECK(glm::dot(from_kernel(baked.at("bent_normal", v).data()), scene.normals[v]) > 0.99);
  }

  settings.rules[0].axle = kY;
  const Baked upright(scene, settings);
  CHECK(has(upright.report().notes.at(0), "axle = [0, 1, 0]"));
  CHECK(upright.least("ao", 0) < 0.1);
}

TEST_CASE("a wheel keeps its own shadow as it turns") {
  Scene scene;
  add_probe(scene, {0.5, 0.4, 0}, -kX);
  add_square(scene, {0.2, 0.4, 0}, kX, 0.3, dvec3(0));
  add_square(scene, {0.6, 0, 0}, kX, 1, dvec3(0));
  add_square(scene, {0.4, -2, 0}, kY, 0.2, dvec3(0));
  Settings settings = with_samples(4096);
  settings.rules.push_back(rule_for("part[0-2]"));
  settings.rules[0].spin = true;
  settings.rules[0].axle = kX;
  settings.rules[0].hub = dvec3(0);
  // A fourth piece that reaches the three spinning parts joins them into one wheel.
  add_rectangle(scene, {0.4, 0.4, 0}, 0.2 * kX, 1e-6 * kY, dvec3(0));
  settings.rules[0].paths.emplace_back("part4");
  const Baked baked(scene, settings);
  REQUIRE(baked.report().notes.size() == 1);
  CHECK(baked.mean("ao", 0) == near(1 - square_form_factor(1, 1), 0.005));
}

TEST_CASE("a cabin that can be seen but bakes black is named") {
  Scene scene;
  const size_t seat = add_box(scene, dvec3(0), dvec3(0.5), dvec3(0.5), Facing::kOut);
  const size_t window = add_box(scene, dvec3(0), dvec3(0.7), dvec3(0.01), Facing::kOut);
  add_box(scene, 2.0 * kX, dvec3(0.5), dvec3(0.5), Facing::kOut);
  Settings settings;
  CHECK(Baked(scene, settings).report().notes.empty());
  scene.materials[window].transmission = 1;
  const std::vector<std::string> notes = Baked(scene, settings).report().notes;
  CHECK(notes.at(0).ends_with(": \"part" + std::to_string(seat) + "\""));
  settings.glass = Glass::kClear;
  CHECK(Baked(scene, settings).report().notes.empty());
}

TEST_CASE("the sample config for cars lights the demo's cabin and finds its wheels") {
  const Sandbox sandbox;
  const Ran ran = sandbox.must(R"(vbake demo -o car.glb --triangles 10000 &&
    vbake check car.glb --config "$SOURCE/data/car.toml" &&
    vbake bake car.glb --config "$SOURCE/data/car.toml" -o out.h5)");
  CHECK(!has(ran.err, "matches nothing"));
  CHECK(!has(ran.err, "nearly black"));
  CHECK(has(ran.err, "0.35, -1.33], axle = [1, 0, 0]"));
  Result result = read_result(sandbox / "out.h5");
  const Range seat = std::ranges::find(result.parts, "seat_left", &PartRecord::path)->vertices;
  CHECK(std::ranges::max(
            std::span(result.data["illumination"].values).subspan(3 * seat.first, 3 * seat.count)) >
        0.3);
}

}  // namespace vbake::test
