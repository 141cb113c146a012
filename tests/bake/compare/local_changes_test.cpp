#include "bake/compare/false_alarms.h"
#include "io/demo/car.h"
#include "tests/bake/compare/gate.h"
#include "tests/support/baked.h"

namespace vbake::test {
namespace {

Scene make_floor(int cells) {
  Scene scene;
  scene.parts[add_square(scene, dvec3(0), kY, 2, dvec3(0.5), cells)].path = "Floor";
  scene.parts[add_box(scene, {-1, 0.4, -1}, dvec3(0.4), dvec3(0.5), Facing::kOut, 4)].path = "Box";
  return scene;
}

Bytes encode_shade(dvec3 centre) {
  Scene shade;
  add_square(shade, centre, -kY, 0.1, dvec3(0));
  return encode_glb(shade);
}

}  // namespace

TEST_CASE("noise passes a threshold at no more than its rate, and not far less") {
  for (const double rate : {1e-3, 1e-6, 1e-12}) {
    // Student's t has these tails at 2 degrees of freedom, and the normal ones in the limit.
    const double few = student_threshold(rate, 2);
    const double root = std::sqrt(2 + few * few);
    for (const double tails :
         {2 / (root * (root + few)), std::erfc(student_threshold(rate, 1e9) / std::sqrt(2)),
          std::erfc(normal_threshold(rate) / std::sqrt(2))}) {
      CHECK(tails <= rate);
      CHECK(tails > rate / 10);
    }
  }
}

// The shadow covers a 200th of the floor, and moving it leaves the floor's mean as it was.
TEST_CASE_METHOD(Gate, "a small shadow that moved is found, with its part and its place") {
  const bool is_refined = GENERATE(false, true);
  CAPTURE(is_refined);
  const Scene scene = make_floor(is_refined ? 8 : 64);
  const std::string flags =
      is_refined ? "--refine 1500 --blocker shade.glb" : "--blocker shade.glb";
  const dvec3 from(1, 0.08, 0.5);
  const dvec3 to(1, 0.08, 0.9);
  write("shade.glb", encode_shade(from));
  bake(scene, "a.h5", flags);
  bake(scene, "b.h5", flags + " --seed 1");
  for (const std::string& pair : list_pairings()) diff(pair, 0);

  write("shade.glb", encode_shade(to));
  bake(scene, "b.h5", flags + " --seed 1");
  for (const std::string& pair : list_pairings()) {
    CAPTURE(pair);
    const Json found = diff(pair, 1);
    CHECK(changed_parts(found) == std::set<std::string>{"Floor"});
    CHECK(found["verdict"] == "CHANGED: the light changed in 1 of 2 parts");
    const Json local = diff(pair + " --outputs ao", 1)["parts"][0]["local"];
    CHECK(glm::distance(point_of(local["position"]), local["change"] > 0 ? from : to) < 0.25);
    CHECK(std::abs(local["change"].get<double>()) > local["allowed"]);
  }
  CHECK(has(run("vbake diff a.h5 b.h5 --outputs ao").out, "  \"Floor\"\n    ao: "));
}

TEST_CASE_METHOD(Gate, "a heat map shows a faint small change, and not the noise round it") {
  bake(make_floor(64), "a.h5", "--ground");
  write("shade.glb", encode_shade({1, 0.3, 1}));
  bake(make_floor(64), "b.h5", "--ground --seed 1 --blocker shade.glb");
  CHECK(run("vbake diff a.h5 b.h5 --heat-map heat.glb").status == 1);
  const Scene heat = load_asset(*this / "heat.glb").scene;
  float below = 1;
  float elsewhere = 0;
  for (size_t v = 0; v < heat.positions.size(); ++v) {
    const double distance = glm::distance(heat.positions[v], dvec3(1, 0, 1));
    if (distance < 0.1) below = std::min(below, heat.colors[v].r);
    if (distance > 1) elsewhere = std::max(elsewhere, heat.colors[v].r);
  }
  CHECK(below > 0.7F);
  CHECK(elsewhere < 0.1F);
}

TEST_CASE_METHOD(Gate, "a piece that is flipped within a large part is found") {
  Scene scene = make_floor(64);
  bake(scene, "a.h5", "--ground-height -0.01");
  const auto is_flipped = [&](uint32_t v) {
    return glm::distance(scene.positions[v], dvec3(1, 0, 1)) < 0.15;
  };
  for (uint32_t v = 0; v < scene.positions.size(); ++v) {
    if (is_flipped(v)) scene.normals[v] *= -1;
  }
  for (glm::uvec3& triangle : scene.triangles) {
    if (is_flipped(triangle.x) && is_flipped(triangle.y) && is_flipped(triangle.z))
      std::swap(triangle.x, triangle.y);
  }
  bake(scene, "b.h5", "--ground-height -0.01 --seed 1");
  for (const std::string& pair : list_pairings()) {
    const Json found = diff(pair, 1);
    CHECK(changed_parts(found) == std::set<std::string>{"Floor"});
    CHECK(found["moved_parts"].empty());
  }
}

TEST_CASE_METHOD(Gate, "seeds raise no alarm in the dark, on a coarse mesh or with any fit") {
  const auto [kind, flags] = GENERATE(
      table<std::string, std::string>({{"room", ""},
                                       {"still life", "--sun 1,2,1 --sun-color 5"},
                                       {"still life", "--sun 1,2,1 --sun-color 5 --refine 500"},
                                       {"car", "--fit point"},
                                       {"car", "--samples 4"}}));
  Scene scene = kind == "car" ? generate_car(4000) : kind == "room" ? Scene() : make_still_life();
  if (kind == "room") {
    add_box(scene, dvec3(0), {0.5, 4, 0.5}, dvec3(0.6), Facing::kIn, 16, false);
    add_box(scene, {0.1, -3, 0}, {0.3, 0.1, 0.3}, dvec3(0.6), Facing::kOut, 4);
  }
  CAPTURE(kind, flags);
  bake(scene, "a.h5", flags);
  must("vbake diff a.json a.h5 --accept");
  for (const std::string seed : {" --seed 1", " --seed 2"}) {
    bake(scene, "b.h5", flags + seed);
    diff("a.h5 b.h5", 0);
    diff("a.json b.h5", 0);
  }
}

TEST_CASE_METHOD(Gate, "one noisy vertex is no change of its part, but a scatter over all is") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut);
  bake(scene, "a.h5", "--outputs ao");
  const auto add_noise = [](Result& result) {
    result.noise["ao"] = {{{0.025F, 0.005F}}, std::vector<float>(24, 0.01F)};
    result.noise["ao"].vertices[0] = 0.11F;
  };
  alter(add_noise);
  must("mv b.h5 a.h5");
  alter([](Result& result) { result.data["ao"].values[0] -= 0.65F; });
  diff("a.h5 b.h5", 0);
  alter([](Result& result) {
    for (size_t v = 0; v < 24; ++v) result.data["ao"].values[v] += v % 2 == 0 ? 0.2F : -0.2F;
  });
  CHECK(diff("a.h5 b.h5", 1)["parts"][0]["test"] == "rmse");
}

TEST_CASE_METHOD(Gate, "a stray ray that turns one dark vertex is no change of a small part") {
  Scene scene = make_floor(8);
  add_box(scene, {1, 1, 1}, dvec3(0.3), dvec3(0.5), Facing::kOut);
  const Range shut_in = scene.parts[add_square(scene, {1, 1, 1}, kY, 0.1, dvec3(0.5), 2)].vertices;
  bake(scene, "a.h5", "");
  const auto turn = [&](uint32_t vertices) {
    alter([&](Result& result) {
      for (size_t v = shut_in.first; v < shut_in.first + vertices; ++v)
        store(kX, &result.data.at("bent_normal").values[3 * v]);
    });
  };
  turn(1);
  for (const Json& part : diff("a.h5 b.h5 --outputs bent_normal", 0)["parts"])
    CHECK(part["test"] != "bias");
  turn(shut_in.count);
  diff("a.h5 b.h5 --outputs bent_normal", 1);
}

TEST_CASE_METHOD(Gate, "other new vertices are no change, and hide none in any output") {
  const std::string sun = "--sun 1,2,1 --sun-color 5 ";
  bake(make_floor(2), "a.h5", sun + "--refine 400");
  bake(make_floor(2), "b.h5", sun + "--refine 450 --seed 1");
  for (const std::string& pair : list_pairings()) CHECK(diff(pair, 0)["parts"][0]["remeshed"]);
  bake(make_floor(2), "b.h5", "--sun 1,2,1 --sun-color 4.75 --sky 0.95 --refine 450 --seed 1");
  for (const std::string& pair : list_pairings()) diff(pair, 1);
  bake(make_floor(2), "b.h5", sun + "--refine 450 --seed 1 --max-distance 0.2");
  for (const std::string& pair : list_pairings()) diff(pair + " --outputs occlusion_sh", 1);
}

TEST_CASE_METHOD(Gate, "a stored digest's neighbourhoods keep their meaning") {
  must(
      R"(cp "$SOURCE/data/overhang-v2.h5" a.h5; cp "$SOURCE/data/overhang-v2.digest.json" a.json)");
  // Its rounding alone is left.
  const Json same = diff("a.json a.h5 --outputs ao", 0);
  CHECK(same["remarks"].empty());
  for (const Json& part : same["parts"])
    CHECK(std::abs(part["local"]["change"].get<double>()) < 1e-3);
  must("vbake diff again.json a.json --accept");
  CHECK(Json::parse(read("again.json"))["neighbourhoods"] ==
        Json::parse(read("a.json"))["neighbourhoods"]);

  write("sorted.json", nlohmann::json::parse(read("a.json")).dump(2));
  CHECK(diff("sorted.json a.h5 --outputs ao", 0)["parts"] == same["parts"]);
  must("sed 's/^.floor.:/\"tiles\":/' a.json > renamed.json");
  CHECK(diff("renamed.json a.h5 --outputs ao", 1)["parts"].at(0).contains("local"));
  Json damaged = Json::parse(read("a.json"));
  damaged["neighbourhoods"]["numbers"].get_ref<std::string&>().erase(40, 4);
  write("damaged.json", damaged.dump());
  check_refused("vbake diff damaged.json a.h5", {"damaged.json", "damaged"});
}

TEST_CASE_METHOD(Gate, "a file of the first release compares by whole parts, and diff says so") {
  must(R"(cp "$SOURCE"/data/overhang-v1.* . && vbake diff new.json overhang-v1.h5 --accept)");
  for (const std::string old : {"overhang-v1.h5", "overhang-v1.digest.json", "new.json"})
    CHECK(has(must("vbake diff " + old + " overhang-v1.h5").out, "only whole parts"));
}

}  // namespace vbake::test
