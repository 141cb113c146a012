#include <random>

#include "bake/result/result_file.h"
#include "bake/scene/kernel_scene.h"
#include "io/demo/car.h"
#include "io/gltf/gltf.h"
#include "io/hdf5_file.h"
#include "tests/support/baked.h"
#include "tests/support/catch.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// A wall with a crate behind it and another in front, seen from the front and from the back.
class WallAndCrates : public Sandbox {
 public:
  WallAndCrates() {
    add_square(scene, dvec3(0), kZ, 2, dvec3(1), 2);
    add_box(scene, -kZ * 2.0, dvec3(0.3), dvec3(1), Facing::kOut);
    add_box(scene, kZ * 2.0, dvec3(0.3), dvec3(1), Facing::kOut);
    add_box(scene, kX * 40.0, dvec3(0.3), dvec3(1), Facing::kOut);
    for (size_t p = 0; p < 4; ++p)
      scene.parts[p].path = std::array{"Wall", "Behind", "Before", "Aside"}.at(p);
    scene.cameras.resize(2);
    scene.cameras[0].name = "Front";
    scene.cameras[0].position = kZ * 6.0;
    scene.cameras[1].name = "Back";
    scene.cameras[1].position = -kZ * 6.0;
    scene.cameras[1].forward = kZ;
    scene.cameras[1].height = 3;
    save();
  }

  void save() const { write("yard.glb", encode_glb(scene)); }

  Json cull(const std::string& flags = "") const {
    must("vbake cull yard.glb -o out.json " + flags);
    return Json::parse(read("out.json"));
  }

  Json front_with(const std::string& config) const {
    write("a.toml", config);
    return cull("--config a.toml")["views"][0]["visible"];
  }

  Scene scene;
};

using Corners = std::array<double, 9>;

Corners corners_of(const Scene& scene, const uint32_t* vertices) {
  Corners corners{};
  for (size_t i = 0; i < 9; ++i)
    corners[i] = scene.positions[vertices[i / 3]][static_cast<int>(i % 3)];
  std::ranges::sort(corners);
  return corners;
}

}  // namespace

TEST_CASE_METHOD(WallAndCrates, "a file's cameras are the views") {
  const Json out = cull(
      GENERATE(as<std::string>(), "", "--display 1920x1080", "--resolution 70x33 --isa baseline"));
  CHECK(out["parts"] == Json{"Wall", "Behind", "Before", "Aside"});
  CHECK(out["views"][0] ==
        Json{{"name", "Front"}, {"visible", {0, 2}}, {"outside_frustum", 1}, {"occluded", 1}});
  CHECK(out["views"][1] ==
        Json{{"name", "Back"}, {"visible", {0, 1}}, {"outside_frustum", 1}, {"occluded", 1}});
}

TEST_CASE_METHOD(WallAndCrates, "views come from a list or an orbit too") {
  write("views.json",
        "\xEF\xBB\xBF[{\"position\": [40, 5, 0], \"target\": [40, 0, 0]},\r\n"
        R"({"name": "\"x\"", "position": [0, 0, 6], "target": [0, 0, 0], "near": 7}])");
  const Json listed = cull("--views views.json")["views"];
  CHECK(listed[0]["visible"] == Json{3});
  CHECK(listed[1]["name"] == "\"x\"");
  CHECK(listed[1]["visible"] == Json{1});
  CHECK(cull("--orbit 5")["views"].size() == 5);
  scene.cameras.clear();
  save();
  const Json orbit = cull()["views"];
  CHECK(orbit.size() == 64);
  for (const Json& view : orbit) CHECK(view["outside_frustum"] == 0);
}

TEST_CASE_METHOD(WallAndCrates, "glass and cut-outs do not occlude") {
  Document document = gltf::parse_document(encode_glb(scene));
  Json& material = document.json["materials"][0];
  material["alphaMode"] = GENERATE("BLEND", "MASK", "OPAQUE");
  material["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.4;
  if (material["alphaMode"] == "OPAQUE")
    material["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1;
  write("yard.glb", gltf::write_glb(document));
  CHECK(front_with("glass = 'opaque'\n[[rule]]\npath = 'Before'\noccludes = false\n[[rule]]\npath "
                   "= 'Wall'\nglass = 'opaque'\noccludes = true") == Json{0, 1, 2});
}

TEST_CASE_METHOD(WallAndCrates,
                 "occluders follow the budget and the rules and the levels of detail") {
  CHECK(front_with("occluder-budget = 8") == Json{0, 2});
  CHECK(front_with("occluder-budget = 0") == Json{0, 1, 2});
  CHECK(front_with("occluder-budget = 0\n[[rule]]\npath = 'Wall'\noccludes = true") == Json{0, 2});
  CHECK(front_with("[[rule]]\npath = ['Wall', 'Before']\noccludes = false") == Json{0, 1, 2});
  CHECK(front_with(
            "[[rule]]\npath = ['Wall', 'Before']\nlod = 0\n[[rule]]\npath = 'Behind'\nlod = 1") ==
        Json{0, 1, 2});
  cull("--occluder-budget 8 --export-occluders occluders.glb");
  check_valid_gltf("occluders.glb");
  const Scene occluders = load_asset(*this / "occluders.glb").scene;
  CHECK(occluders.triangles.size() == 8);
  CHECK(measure_bounds(occluders).high == dvec3(2, 2, 0));
}

TEST_CASE_METHOD(WallAndCrates, "the HDF5 file and the picture show what the JSON does") {
  cull("-o out.h5 -o out.png --view Back");
  CHECK(Hdf5File(*this / "out.h5", Hdf5File::Mode::kRead).read<uint32_t>("visible") ==
        std::vector<uint32_t>{0, 2, 0, 1});
  const Picture picture = decode_picture(read_file(*this / "out.png"));
  CHECK(picture.width == 1024);
  std::array<int, 2> red_and_green{};
  for (size_t i = 0; i < picture.bytes.size(); i += 4) {
    if (picture.bytes[i] != picture.bytes[i + 1])
      ++red_and_green.at(picture.bytes[i] > picture.bytes[i + 1] ? 0 : 1);
  }
  // From the back the crates' outlines coincide, and the kept one is on top.
  CHECK(red_and_green[0] == 0);
  CHECK(red_and_green[1] == near(2 * 0.2 * (1024 + 456), 10));
}

TEST_CASE_METHOD(Sandbox, "culling is sharded and cached and the same on any executor") {
  must("vbake demo -o city.glb --buildings 300");
  const std::string cull = "vbake cull city.glb --isa baseline --display 320x180 --json " +
                           GENERATE(as<std::string>(), "", "--orbit 7 ");
  must(cull + "-o a.json --strip a.glb");
  const Json local = Json::parse(
      must(cull + "-o b.json --strip b.glb --executor local --shards 9 --work work").out);
  CHECK(local["tasks_run"] == 10);
  CHECK(Json::parse(must(cull + "-o c.json --strip c.glb --work work").out)["tasks_run"] == 0);
  must(cull +
       "-o d.json --strip d.glb --work farm --shards 2 --plan build.ninja && rm city.glb && ninja");
  must("for copy in b c d; do cmp a.json $copy.json && cmp a.glb $copy.glb || exit; done");
}

TEST_CASE_METHOD(WallAndCrates, "visibility is the share of the views that see a vertex") {
  const std::string bake =
      "vbake bake yard.glb -o out.h5 -o out.glb --samples 2 --work work --json ";
  must(bake + "--outputs ao");
  const Json report =
      Json::parse(must(bake + "--outputs ao,visibility --executor local --shards 2").out);
  CHECK(report["tasks_run"] == 3);
  const std::vector<float> shares = read_result(*this / "out.h5").data.at("visibility").values;
  const auto at = [&](dvec3 position) {
    const auto nearest = std::ranges::min_element(
        scene.positions, {}, [&](dvec3 p) { return glm::distance(p, position); });
    return shares.at(static_cast<size_t>(nearest - scene.positions.begin()));
  };
  CHECK(at({0, 0, 0}) == 0);     // between the crates
  CHECK(at({2, 2, 0}) == 0.5F);  // outside the back view
  CHECK(at({0.3, 0.3, 2.3}) == 0.5F);
  CHECK(at({0.3, 0.3, 1.7}) == 0);
  CHECK(at({40, 0, 0}) == 0);
  check_valid_gltf("out.glb");
  must(bake + "--outputs visibility");
  CHECK(read_result(*this / "out.h5").data.size() == 1);
}

TEST_CASE_METHOD(WallAndCrates, "strip keeps what is seen however small and drops what is not") {
  add_square(scene, {1, 1, 0.5}, kZ, 1e-5, dvec3(1));
  scene.cameras.pop_back();
  save();
  cull("--strip stripped.glb");
  check_valid_gltf("stripped.glb");
  const Scene left = load_asset(*this / "stripped.glb").scene;
  REQUIRE(left.parts.size() == 3);
  CHECK(left.parts[0].triangles.count == 8);
  CHECK(left.parts[1].path == "Before");
  CHECK(left.parts[1].triangles.count == 2);
  CHECK(left.parts[1].vertices.count == 4);
  CHECK(left.parts[2].triangles.count == 2);
  CHECK(left.cameras.size() == 1);
  CHECK(read("stripped.glb").size() < read("yard.glb").size());
}

TEST_CASE_METHOD(Sandbox, "strip keeps what a door or another level of detail would show") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(2), dvec3(1), Facing::kOut);
  add_box(scene, dvec3(0), dvec3(1), dvec3(1), Facing::kOut);
  add_probe(scene, kY * 3.0, kY);
  Document document = gltf::parse_document(encode_glb(scene));
  std::string config;
  size_t parts = 3;
  SECTION("but not otherwise") { parts = 2; }
  SECTION("levels") {
    config = "[[rule]]\npath = 'part0'\nlod = 0\n[[rule]]\npath = 'part2'\nlod = 1";
  }
  SECTION("a wheel") { config = "[[rule]]\npath = 'part1'\nspin = true"; }
  SECTION("an animation") {
    document.json["animations"][0] = {
        {"channels", {{{"sampler", 0}, {"target", {{"node", 0}, {"path", "translation"}}}}}},
        {"samplers",
         {{{"input", add_floats(document, {0}, 1)},
           {"output", add_floats(document, {9, 0, 0}, 3)}}}}};
  }
  write("in.glb", gltf::write_glb(document));
  write("a.toml", config);
  must("vbake cull in.glb --config a.toml --strip out.glb");
  CHECK(load_asset(*this / "out.glb").scene.parts.size() == parts);
}

TEST_CASE_METHOD(Sandbox, "hardly a ray from outside lands on what an orbit strips") {
  write("car.glb", encode_glb(generate_car(8000)));
  must("vbake cull car.glb --strip stripped.glb");
  const Scene car = load_asset(*this / "car.glb").scene;
  const Scene left = load_asset(*this / "stripped.glb").scene;
  CHECK(left.triangles.size() < car.triangles.size() * 98 / 100);
  std::set<Corners> kept;
  for (const glm::uvec3& triangle : left.triangles) kept.insert(corners_of(left, &triangle.x));

  const KernelScene prepared = prepare_scene(car, {});
  const auto bvh = prepared.build_bvh();
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  const auto on_sphere = [&] {
    return glm::normalize(glm::vec3{normal(random), normal(random), normal(random)}) * 0.5F;
  };
  std::map<uint32_t, int> hits;
  for (int landed = 0; landed < 200'000;) {
    const glm::vec3 from = on_sphere();
    const kernel::Ray ray{to_kernel(from), 0, to_kernel(glm::normalize(on_sphere() - from)), VB_FAR,
                          1};
    const uint32_t triangle = kernel::closest_hit(bvh->bvhs(), kernel::kCastsSolid, &ray).triangle;
    if (triangle == VB_NONE) continue;
    ++hits[triangle];
    ++landed;
  }
  int lost = 0;
  for (const auto& [triangle, count] : hits)
    lost += kept.contains(corners_of(car, prepared.mesh.triangles[triangle].vertex)) ? 0 : count;
  CHECK(lost < 20);
}

TEST_CASE_METHOD(WallAndCrates, "bad views exit 2 with the cause") {
  const auto [list, cause] = GENERATE(table<std::string, std::string>(
      {{"[]", "empty"},
       {R"({"views": []})", "empty"},
       {R"([{"position": [NaN, 0, 0], "target": [0, 0, 1]}])", "not JSON"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 1]}])", "target"},
       {R"([{"position": [0, 0, 1]}])", "\"target\" is missing"},
       {R"([{"position": [1e30, 0, 1], "target": [0, 0, 0]}])", "position"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "fov": 0}])", "no extent"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "fov": "1,5"}])", "number"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "height": 0}])", "no extent"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "near": 2, "far": 1}])", "no extent"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "up": [0, 0, 1]}])", "its up"},
       {R"([{"position": [0, 0, 1], "target": [0, 0, 0], "FOV": 30}])", "FOV"}}));
  write("views.json", list);
  check_refused("vbake cull yard.glb -o out.json --views views.json", {cause});
}

TEST_CASE_METHOD(WallAndCrates, "a bad camera or flag fails a cull and loses nothing") {
  check_refused("vbake cull yard.glb -o out.json --resolution 9000x10", {"--resolution", "8192"});
  check_refused("vbake cull yard.glb -o out.json --display 1080p", {"--display"});
  check_refused("vbake cull yard.glb -o out.json --orbit 0", {"--orbit"});
  check_refused("vbake cull yard.glb -o out.png --view Side", {"Side", "Front"});
  check_refused("vbake cull yard.glb --strip yard.glb", {"yard.glb"});
  Document document = gltf::parse_document(encode_glb(scene));
  document.json["cameras"][0]["perspective"]["yfov"] = nullptr;
  write("yard.glb", gltf::write_glb(document));
  check_refused("vbake cull yard.glb -o out.json", {"Front", "field of view"});
  must("vbake bake yard.glb -o out.h5 --samples 1");
  check_refused("vbake cull yard.glb -o out.h5 --orbit 2", {"a bake's result"});
}

}  // namespace vbake::test
