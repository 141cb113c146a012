#include "bake/check/check.h"

#include <glm/gtc/matrix_transform.hpp>

#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {

TEST_CASE("check finds each fault in its part and nothing in a sound asset") {
  Scene scene = make_still_life();
  Settings settings;
  REQUIRE(check_scene(scene, settings, {}).empty());
  glm::uvec3& face = scene.triangles[scene.parts[1].triangles.first + 10];
  std::array<std::string, 3> expected;
  SECTION("duplicates") {
    add_square(scene, 2.0 * kY, kY, 1, dvec3(1), 2);
    add_square(scene, 2.0 * kY, kY, 1, dvec3(1), 2);
    expected = {"duplicate", "part4", "of \"part3\": 8"};
  }
  SECTION("a stack of copies") {
    add_square(scene, 2.0 * kY, kY, 1, dvec3(1));
    const glm::uvec3 copied = scene.triangles.back();
    scene.triangles.insert(scene.triangles.end(), 5000, copied);
    scene.parts.back().triangles.count += 5000;
    expected = {"duplicate", "part3", ": 5000"};
  }
  SECTION("an overlap") {
    add_square(scene, {0.79, 0, 0.71}, kY, 0.001, dvec3(1));
    expected = {"overlap", "part3", "of \"part0\": 2"};
  }
  SECTION("no area") {
    face.y = face.x;
    expected = {"degenerate", "part1", ": 1"};
  }
  SECTION("normals against the winding") {
    for (uint32_t v = scene.parts[2].vertices.first; v < scene.normals.size(); ++v)
      scene.normals[v] *= -1;
    expected = {"normals", "part2", ": 50"};
  }
  SECTION("one face flipped") {
    scene.parts[1].flat = true;
    std::swap(face.x, face.y);
    expected = {"flipped", "part1", ": 3"};
  }
  SECTION("inside out") {
    add_box(scene, 3.0 * kY, dvec3(1), dvec3(1), Facing::kIn);
    expected = {"flipped", "part3", "inwards"};
  }
  SECTION("millimetres") {
    transform(scene, glm::scale(glm::dmat4(1), dvec3(1000)));
    expected = {"size", "", "millimetres"};
  }
  const std::vector<Finding> findings = check_scene(scene, settings, {});
  REQUIRE(findings.size() == 1);
  CAPTURE(findings[0].message);
  CHECK(!findings[0].fails);
  CHECK(findings[0].kind == expected[0]);
  CHECK(findings[0].part == expected[1]);
  CHECK(has(findings[0].message, expected[2]));
}

TEST_CASE_METHOD(Sandbox, "check lists failures, then faults by their kind, and remarks last") {
  Scene scene;
  scene.parts[add_box(scene, dvec3(0), {0.1, 0.4, 0.4}, dvec3(1), Facing::kOut)].path = "Wheel";
  for (int i = 1; i <= 8; ++i) {
    add_square(scene, {i, 0, 0}, kY, 0.3, dvec3(1), 2);
    scene.triangles.back().y = scene.triangles.back().x;
  }
  add_box(scene, 3.0 * kY, dvec3(1), dvec3(1), Facing::kIn);
  write("in.glb", encode_glb(scene));
  write("a.toml", "max-triangles = 10\n[[rule]]\npath = 'Wheel'\nspin = true");
  const std::string text = run("vbake check in.glb --config a.toml").out;
  size_t place = 0;
  for (const std::string words : {"Failures (1)\nfailed: ", "Flipped faces (1)\nwarning: \"part9\"",
                                  "Triangles with no area (8)", "and 3 more, which --all lists",
                                  "note: a wheel of", "failed (1 failed, 9 warned)"}) {
    CAPTURE(text, words);
    place = text.find(words, place);
    REQUIRE(place != std::string::npos);
  }
  CHECK(!has(text, "\"part8\""));
  CHECK(has(run("vbake check in.glb --config a.toml --all").out, "\"part8\""));
  CHECK(Json::parse(run("vbake check in.glb --config a.toml --json").out)["findings"]
            .back()["remark"] == true);
}

TEST_CASE("check exits 1 only for a broken limit or an asset that would not bake") {
  const Sandbox sandbox;
  Document document = gltf::parse_document(encode_glb(make_still_life()));
  document.json["images"] = {{{"uri", "paint.png"}}};
  document.json["textures"] = {{{"source", 0}}};
  document.json["materials"][1]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
  sandbox.write("in.glb", gltf::write_glb(document));
  const Ran warned =
      sandbox.must("vbake check in.glb --parts --max-triangles 530 --node-names 'part?'");
  CHECK(has(warned.out, "warning: \"part1\": its baseColorTexture is left out: \"paint.png\""));
  CHECK(has(warned.out, "\"part2\" \"part2\" \"material2\""));
  CHECK(!has(warned.out + warned.err, "error"));

  const auto [limit, kind, part] = GENERATE(table<std::string, std::string, std::string>(
      {{"max-triangles = 529", "budget", ""},
       {"max-part-triangles = 200", "budget", "part0"},
       {"max-size = [2, 0.5, 2]", "size", ""},
       {"min-size = [3, 0, 0]", "size", ""},
       {"node-names = ['part0', 'part1']", "name", "part2"},
       {"material-names = '*[12]'", "name", "part0"},
       {"scene = 'garage'", "load", ""}}));
  sandbox.write("a.toml", "samples = 8\n" + limit);
  const Ran ran = sandbox.run("vbake check in.glb --config a.toml --json");
  const Json report = Json::parse(ran.out);
  CHECK(ran.status == 1);
  CHECK(report["passed"] == false);
  CHECK(report["findings"][0]["kind"] == kind);
  CHECK(report["findings"][0]["part"] == part);
  sandbox.check_refused("vbake check absent.glb", {"absent.glb"});
}

}  // namespace vbake::test
