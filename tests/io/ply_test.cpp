#include <fmt/core.h>

#include "bake/scene/kernel_scene.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// A bent square, with more lines for its header and the text of its two faces.
Scene load_bent_ply(const std::string& comments, const std::string& properties,
                    const std::string& first, const std::string& second) {
  const Sandbox sandbox;
  sandbox.write("red.png", encode_png(make_picture(2, 1, {255, 0, 0, 255, 0, 0, 255, 255})));
  sandbox.write("green.png", encode_png(make_picture(1, 1, {0, 255, 0, 255})));
  const std::string text = fmt::format(
      "ply\nformat ascii 1.0\n{}element vertex 4\nproperty float x\nproperty float y\n"
      "property float z\nelement face 2\nproperty list uchar int vertex_indices\n{}end_header\n"
      "0 0 0\n0 1 1\n1 0 1\n1 1 0\n3 0 1 2 {}\n3 0 2 3 {}\n",
      comments, properties, first, second);
  return load_asset(sandbox.write("a.ply", text)).scene;
}

// Checks that all corners of each triangle have its colour.
void check_face_albedos(const Scene& scene, const std::vector<dvec3>& expected) {
  const std::vector<glm::vec3> albedos = vertex_albedos(prepare_scene(scene, {}));
  for (size_t t = 0; t < expected.size(); ++t) {
    for (int corner = 0; corner < 3; ++corner)
      check_near(albedos[scene.triangles.at(t)[corner]], expected[t], 1e-5);
  }
}

}  // namespace

TEST_CASE("a PLY's UVs by corner add vertices only along their seams") {
  const auto load_with = [](const std::string& second) {
    return load_bent_ply("comment TextureFile red.png\n", "property list uchar float texcoord\n",
                         "6 .25 0 .25 0 .25 0", second);
  };
  CHECK(load_with("6 .25 0 .25 0 .25 0").positions.size() == 4);
  const Scene scene = load_with("6 .75 0 .75 0 .75 0");
  check_face_albedos(scene, {kX, kZ});
  REQUIRE(scene.positions.size() == 6);
  CHECK(scene.positions[3] == dvec3(1, 1, 0));
  CHECK(scene.positions[4] == scene.positions[0]);
  check_near(scene.normals[4], kY, 1e-6);
}

TEST_CASE("a PLY's faces may have textures or colours of their own") {
  check_face_albedos(load_bent_ply("comment TextureFile red.png\ncomment TextureFile green.png\n",
                                   "property list uchar float texcoord\nproperty int texnumber\n",
                                   "6 .25 0 .25 0 .25 0 0", "6 .25 0 .25 0 .25 0 1"),
                     {kX, kY});
  check_face_albedos(
      load_bent_ply("", "property uchar red\nproperty uchar green\nproperty uchar blue\n",
                    "0 0 255", "0 255 0"),
      {kZ, kY});
}

TEST_CASE("a PLY with a texture and no UVs says so") {
  CHECK(has(load_bent_ply("comment TextureFile red.png\n", "", "", "").notes.at(0), "no UVs"));
}

TEST_CASE("a PLY's odd comments and undeclared numbers lose no face") {
  const Scene scene =
      load_bent_ply("comment from C:\\scans\\\ncomment up to end_header\n",
                    "property uchar r\nproperty uchar g\nproperty uchar b\nproperty float alpha\n",
                    "255 0 0 1.0 7", "0 0 255 1.0 7");
  check_face_albedos(scene, {kX, kZ});
  CHECK(scene.colors[0].a == 1);
}

TEST_CASE("a binary PLY may be big-endian and hold strips") {
  std::string file =
      "ply\nformat binary_big_endian 1.0\nelement vertex 4\nproperty short x\nproperty short y\n"
      "property short z\nelement tristrips 1\nproperty list short short "
      "vertex_indices\nend_header\n";
  for (const int value : {0, 0, 0, 300, 0, 0, 0, 0, -2, 300, 0, -2, 5, 0, 1, 2, 3, -1})
    file += {static_cast<char>(value >> 8), static_cast<char>(value)};
  const Sandbox sandbox;
  const Scene scene = load_asset(sandbox.write("a.ply", file)).scene;
  CHECK(scene.positions.at(3) == dvec3(300, 0, -2));
  REQUIRE(scene.triangles.size() == 2);
  for (const glm::uvec3 triangle : scene.triangles)
    CHECK(area_vector(scene, triangle) == 600.0 * kY);
}

TEST_CASE("a PLY without faces is refused as a cloud of points") {
  const Sandbox sandbox;
  sandbox.write("a.ply",
                "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n0\n");
  sandbox.check_refused("vbake bake a.ply -o out.h5", {"cloud of points"});
}

}  // namespace vbake::test
