#include <glm/gtc/matrix_transform.hpp>

#include "tests/bake/compare/gate.h"
#include "tests/support/baked.h"

namespace vbake::test {
namespace {

// The sign hangs so high that its place makes no difference to any light.
class HangingSign : public Gate {
 public:
  HangingSign() {
    scene.parts[add_square(scene, 20.0 * kY, kY, 0.3, dvec3(0), 4)].path = "Sign";
    bake(scene, "a.h5", "");
  }

  std::span<dvec3> sign() { return std::span(scene.positions).last(25); }

  Scene scene = make_still_life();
};

}  // namespace

TEST_CASE_METHOD(HangingSign, "a part that moved fails as such, unless moves are allowed") {
  for (dvec3& position : sign()) position += dvec3(0, 0.02, 0.06);
  bake(scene, "b.h5", "--seed 1");
  for (const std::string& pair : list_pairings()) {
    const Json found = diff(pair, 1);
    CHECK(found["verdict"] == "CHANGED: 1 part moved");
    REQUIRE(found["moved_parts"].size() == 1);
    CHECK(found["moved_parts"][0]["part"] == "Sign");
    CHECK(glm::distance(point_of(found["moved_parts"][0]["offset"]), dvec3(0, 0.02, 0.06)) < 1e-4);
    CHECK(diff(pair + " --allow-moves", 0)["moved_parts"] == found["moved_parts"]);
    diff(pair + " --max-bias 0.1", 0);
  }
  CHECK(has(run("vbake diff a.json b.h5 --junit out.xml").out,
            "\"Sign\"\n    moved by (0, 0.02, 0.06)\n"));
  CHECK(has(must("xmllint --xpath 'string(//testcase[failure]/@name)' out.xml").out, "part Sign"));
}

TEST_CASE_METHOD(HangingSign, "a part that turned, or a piece of one that moved, is placed") {
  const dvec3 corner = sign()[0];
  for (dvec3& position : sign())
    position = glm::rotate(glm::dmat4(1), 0.1, kY) * glm::dvec4(position, 1);
  bake(scene, "b.h5", "--seed 1");
  for (const std::string& pair : list_pairings())
    CHECK(!diff(pair, 1)["moved_parts"].at(0).contains("offset"));
  CHECK(diff("a.h5 b.h5", 1)["moved_parts"][0]["distance"] ==
        near(2 * std::sin(0.05) * std::hypot(corner.x, corner.z), 1e-5));

  bake(scene, "a.h5", "");
  sign()[12].x += 0.05;
  bake(scene, "b.h5", "--seed 1");
  const Json move = diff("a.h5 b.h5", 1)["moved_parts"].at(0);
  CHECK(glm::distance(point_of(move["position"]), sign()[12]) < 1e-5);
}

TEST_CASE_METHOD(HangingSign,
                 "moving the whole asset, compressing it or reordering it is no move") {
  const std::string change = GENERATE("moved", "rounded", "reordered");
  CAPTURE(change);
  const double step = measure_bounds(scene).diagonal() / 16383;
  for (dvec3& position : scene.positions) {
    if (change == "moved") position += dvec3(3, 0, -5);
    if (change == "rounded") position = glm::round(position / step) * step;
  }
  if (change == "reordered") {
    const Part& part = scene.parts.back();
    std::ranges::reverse(sign());
    for (glm::uvec3& triangle : std::span(scene.triangles).last(part.triangles.count))
      triangle = part.vertices.first + part.vertices.end() - 1 - triangle;
  }
  bake(scene, "b.h5", "--seed 1");
  for (const std::string& pair : list_pairings()) {
    const Json found = diff(pair, 0);
    CHECK(found["moved_parts"].empty());
    CHECK(found.contains("asset_offset") == (change == "moved"));
  }
}

TEST_CASE_METHOD(Gate, "flat faces in another order are the same mesh") {
  Scene scene = make_still_life();
  const Range box =
      scene.parts[add_box(scene, 0.9 * kY, dvec3(0.2), dvec3(0.5), Facing::kOut)].vertices;
  bake(scene, "a.h5", "");
  std::rotate(scene.positions.end() - box.count, scene.positions.end() - 16, scene.positions.end());
  std::rotate(scene.normals.end() - box.count, scene.normals.end() - 16, scene.normals.end());
  bake(scene, "b.h5", "--seed 1");
  for (const std::string& pair : list_pairings()) diff(pair, 0);
}

}  // namespace vbake::test
