#include <glm/gtc/matrix_transform.hpp>

#include "bake/compare/compare.h"
#include "io/demo/car.h"
#include "io/hdf5_file.h"
#include "tests/bake/compare/gate.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"

namespace vbake::test {
namespace {

// A sandbox with the demo car baked as a.h5.
class BakedCar : public Gate {
 public:
  BakedCar() { bake(car, "a.h5", ""); }

  Scene car = generate_car(20000);
};

}  // namespace

TEST_CASE("diff says when a baseline comes from a release with another method") {
  const Sandbox sandbox;
  sandbox.must(R"(cp "$SOURCE"/data/overhang* . && vbake bake overhang.gltf -o new.h5 --sky 0.5)");
  const std::string words = "releases whose method differs (revisions 1 and 2)";
  for (const std::string old : {"overhang-v1.h5", "overhang-v1.digest.json"}) {
    const std::string diff = "vbake diff " + old + " new.h5 ";
    CHECK(has(sandbox.run(diff + "--junit diff.xml").out, words));
    CHECK(has(sandbox.read("diff.xml"), words));
    CHECK(Json::parse(sandbox.run(diff + "--json").out)["files"][0]["method_revision"] ==
          Json{{"before", 1}, {"after", 2}});
  }
  const Ran accepted =
      sandbox.must("vbake diff new.json new.h5 --accept && vbake diff new.json new.h5");
  CHECK(!has(accepted.out, "method"));
}

TEST_CASE_METHOD(BakedCar, "another seed or device is no change but is other bits") {
  must("vbake diff a.digest.json a.h5 --accept");
  CHECK(read("a.digest.json").size() < 80000);
  CHECK(diff("a.digest.json a.h5 --exact", 0)["identical"] == true);
  diff("a.h5 a.h5 --exact", 0);
  for (const std::string flags :
       {"--seed 1", "--seed 2", "--seed 3 --isa baseline", "--device opencl"}) {
    must("vbake bake in.glb -o b.h5 " + flags);
    for (const std::string baseline : {"a.h5", "a.digest.json"}) {
      CHECK(diff(baseline + " b.h5", 0)["identical"] == false);
      diff(baseline + " b.h5 --exact", 1);
    }
  }
}

TEST_CASE_METHOD(BakedCar, "light that is 3% darker is a change") {
  const bool sunny = GENERATE(false, true);
  bake(car, "a.h5", sunny ? "--sky 0.2 --sun 1,1,1 --sun-color 5" : "");
  must("vbake diff a.digest.json a.h5 --accept");
  bake(car, "b.h5",
       sunny ? "--seed 1 --sky 0.194 --sun 1,1,1 --sun-color 4.85" : "--seed 1 --sky 0.97");
  const Json found = diff(GENERATE(as<std::string>(), "a.h5", "a.digest.json") + " b.h5", 1);
  CHECK(found["settings"]["seed"] == Json{{"before", 0}, {"after", 1}});
  for (const Json& output : found["outputs"]) {
    if (output["output"] != "illumination_lights")
      CHECK(output["changed"] == (output["output"] == "illumination"));
  }
  diff("a.h5 b.h5 --outputs ao,transfer_sh", 0);
  must("vbake diff a.digest.json b.h5 --accept && vbake diff a.digest.json b.h5 --exact");
}

TEST_CASE_METHOD(Gate, "the verdict tells of a change that only the whole asset shows") {
  Scene scene;
  for (int i = 0; i < 100; ++i) add_square(scene, {i, 0, 0}, kY, 0.1, dvec3(0.5));
  bake(scene, "a.h5", "--outputs ao");
  alter([](Result& result) {
    for (float& ao : result.data["ao"].values) ao -= 0.02F;
    for (PartNoise& noise : result.noise["ao"].parts) noise = {0.02F, 0.02F};
    std::ranges::fill(result.noise["ao"].vertices, 0.02F);
  });
  CHECK(changed_parts(diff("a.h5 b.h5", 1)).empty());
  const std::string text = run("vbake diff a.h5 b.h5").out;
  CHECK(text.starts_with("b.h5: CHANGED: ao "));
  CHECK(has(text, "all parts: ao: bias -0.02"));
  CHECK(!has(text, "0 of"));
}

TEST_CASE_METHOD(BakedCar, "a small part that is newly shadowed is named first") {
  const Part part =
      *std::ranges::find_if(car.parts, [](const Part& p) { return has(p.path, "headlight"); });
  dvec3 middle(0);
  for (uint32_t v = part.vertices.first; v < part.vertices.end(); ++v)
    middle += car.positions[v] / static_cast<double>(part.vertices.count);
  Scene shade;
  add_square(shade, middle + kZ * 0.15, kZ, 0.2, dvec3(0));
  write("shade.glb", encode_glb(shade));
  bake(car, "b.h5", "--seed 1 --blocker shade.glb");
  must("vbake diff a.digest.json a.h5 --accept");
  for (const std::string baseline : {"a.h5", "a.digest.json"}) {
    const Json found = diff(baseline + " b.h5", 1);
    CHECK(found["parts"][0]["part"] == part.path);
    for (const std::string& path : changed_parts(found))
      CHECK((!has(path, "rear") && !has(path, "right")));
  }
  CHECK(has(run("vbake diff a.h5 b.h5 --heat-map heat.png --heat-map heat.glb").out, part.path));
  check_valid_gltf("heat.glb");
  const Scene heat = load_asset(*this / "heat.glb").scene;
  float red = 0;
  for (uint32_t v = part.vertices.first; v < part.vertices.end(); ++v)
    red = std::max(red, heat.colors[v].r);
  CHECK(red > 0.7F);
  CHECK(decode_picture(read_file(*this / "heat.png")).width > 600);
}

TEST_CASE_METHOD(BakedCar,
                 "the statistics are those of the differences and tolerances override the noise") {
  const Part& part = car.parts[0];
  alter([&](Result& result) { result.data["ao"].values[part.vertices.first + 5] -= 0.25F; });
  const Json worst = diff("a.h5 b.h5", 0)["parts"][0];
  CHECK(worst["part"] == part.path);
  CHECK(worst["bias"] == near(-0.25 / part.vertices.count, 1e-7));
  CHECK(worst["rmse"] == near(0.25 / std::sqrt(part.vertices.count), 1e-7));
  CHECK(worst["max"] == near(0.25, 1e-7));
  CHECK(worst["max_at"]["vertex"] == 5);
  CHECK(worst["max_at"]["position"][2] == near(car.positions[5].z, 1e-6));
  diff("a.h5 b.h5 --max-difference 0.26", 0);
  CHECK(changed_parts(diff("a.h5 b.h5 --max-difference 0.24", 1)) == std::set{part.path});
  CHECK(changed_parts(diff("a.h5 b.h5 --exact", 1)) == std::set{part.path});
  bake(car, "b.h5", "--sky 0.9");
  diff("a.h5 b.h5 --max-rmse 0.2 --max-bias 0.2 --max-p99 0.2", 0);
  diff("a.h5 b.h5 --max-p99 0.05", 1);
}

TEST_CASE_METHOD(BakedCar, "a far noisier bake does not excuse itself") {
  bake(car, "b.h5", "--samples 1");
  must("vbake diff a.digest.json a.h5 --accept");
  CHECK(has(run("vbake diff a.digest.json b.h5").out, "far noisier"));
  check_refused("vbake diff a.h5 a.h5 --junit b.h5", {".xml"});
  check_refused("vbake cull in.glb -o a.digest.json", {"digest"});
}

TEST_CASE_METHOD(BakedCar, "NaN always fails") {
  alter([](Result& result) { result.data["transfer_sh"].values[20] = NAN; });
  for (const std::string flags : {"", "--exact", "--max-rmse 1e9"}) {
    CHECK(diff("a.h5 b.h5 " + flags, 1)["parts"][0]["test"] == "NaN");
    diff("b.h5 b.h5 " + flags, 1);
  }
  check_refused("vbake diff b.json b.h5 --accept", {"NaN"});
  run("vbake diff a.h5 b.h5 --heat-map heat.glb");
  CHECK(load_asset(*this / "heat.glb").scene.colors[0].g > 0.8F);
}

TEST_CASE_METHOD(BakedCar, "parts are matched by path and a remeshed one at its nearest points") {
  const auto make = [](int cells, const char* extra) {
    Scene scene;
    if (cells > 8) scene.parts[add_probe(scene, kY * 3.0, kY)].path = extra;
    scene.parts[add_square(scene, -kY, kY, 4, dvec3(0.5), 8)].path = "Floor";
    scene.parts[add_box(scene, dvec3(0), dvec3(0.7), dvec3(0.5), Facing::kOut, cells)].path = "Box";
    if (cells <= 8) scene.parts[add_probe(scene, kY * 3.0, kY)].path = extra;
    return scene;
  };
  bake(make(8, "Old"), "a.h5", "--samples 512");
  bake(make(11, "</script><b>\x01&\""), "b.h5", "--samples 512");
  const Json found = diff("a.h5 b.h5 --junit out.xml", 1);
  CHECK(found["removed_parts"] == Json{"Old"});
  CHECK(found["added_parts"].size() == 1);
  for (const Json& part : found["parts"]) {
    CHECK(part["remeshed"] == (part["part"] == "Box"));
    if (part["output"] == "ao") CHECK(part["max"] < 0.08);
  }
  CHECK(has(must("xmllint --xpath 'string(//failure[@message=\"added\"]/../@name)' out.xml").out,
            "part </script><b>\uFFFD&\""));
}

TEST_CASE_METHOD(BakedCar, "folders compare file by file and a missing one fails") {
  must(
      "mkdir -p old new/van new/work/jobs; for to in car van/b work/pass; do cp a.h5 new/$to.h5; "
      "done");
  check_refused("vbake diff old old", {"neither folder"});
  must("vbake diff old new --accept && vbake diff old new --exact && rm new/van/b.h5");
  CHECK(files("old") == std::set<std::string>{"b.digest.json", "car.digest.json"});
  const Ran missing = run("vbake diff old new --junit out.xml");
  CHECK(missing.status == 1);
  CHECK(has(missing.out, "van/b: FAILED: missing from new"));
  CHECK(has(must("xmllint --xpath 'count(//failure)' out.xml").out, "1"));
  write("new/van/b.h5", "text");
  const Ran damaged = run("vbake diff old new");
  CHECK(damaged.status == 2);
  CHECK(has(damaged.out, "car: identical"));
  write("notes.json", "{}");
  check_refused("vbake diff notes.json a.h5 --accept", {"not a vbake digest"});
  check_refused("vbake diff a.h5 new/car.h5 --accept", {".json"});
}

TEST_CASE_METHOD(BakedCar, "a file that is no result or damaged or newer exits 2 and says which") {
  Bytes flipped = read_file(*this / "a.h5");
  flipped[flipped.size() / 2] ^= 1;
  write("flipped.h5", flipped);
  must("head -c 50000 a.h5 > cut.h5; cp in.glb asset.h5; vbake cull in.glb --orbit 1 -o cull.h5");
  alter([](Result& result) { result.triangles[0].x = 1 << 30; });
  Hdf5File newer(*this / "newer.h5", Hdf5File::Mode::kCreate);
  newer.set_attribute("format_version", kResultFormatVersion + 1);
  newer.close();
  for (const auto& [file, cause] :
       std::map<std::string, std::string>{{"flipped.h5", "damaged"},
                                          {"cut.h5", "damaged"},
                                          {"b.h5", "damaged"},
                                          {"asset.h5", "not a vbake result"},
                                          {"cull.h5", "not a vbake result"},
                                          {"newer.h5", "newer"},
                                          {"absent.h5", "No such file"}}) {
    for (const std::string command : {"diff a.h5", "relight --sky 1 -o x.h5", "render -o x.png",
                                      "report -o x.html", "export -o x.glb", "info"})
      check_refused(fmt::format("vbake {} {}", command, file), {file, cause});
  }
}

}  // namespace vbake::test
