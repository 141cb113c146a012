#include <fmt/core.h>

#include "bake/scene/kernel_scene.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

class ObjFiles : public Sandbox {
 public:
  Scene load_obj(const std::string& text) const { return load_asset(write("a.obj", text)).scene; }

  // One face in a tilted plane, beginning at its corner `first`.
  void check_covers(const std::vector<glm::dvec2>& outline, size_t first, double area) const {
    const dvec3 across(0.6, 0, 0.8);
    const dvec3 up(-0.64, 0.6, 0.48);
    std::string text;
    std::string face = "f";
    for (size_t i = 0; i < outline.size(); ++i) {
      const dvec3 p = outline[i].x * across + outline[i].y * up;
      text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
      face += fmt::format(" {}", (first + i) % outline.size() + 1);
    }
    const Scene scene = load_obj(text + face);
    double covered = 0;
    double facing = 0;
    for (const glm::uvec3 triangle : scene.triangles) {
      covered += glm::length(area_vector(scene, triangle)) / 2;
      facing += glm::dot(area_vector(scene, triangle), glm::cross(across, up)) / 2;
    }
    CAPTURE(outline.size(), first);
    CHECK(covered == near(area, 1e-4 * area));
    CHECK(facing == near(area, 1e-4 * area));
  }
};

}  // namespace

TEST_CASE_METHOD(ObjFiles, "a concave face is covered exactly from whichever corner it begins") {
  using Outline = std::vector<glm::dvec2>;
  const auto [outline, area] = GENERATE(table<Outline, double>(
      {{{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}, 3},
       {{{0, 0}, {2, 0}, {0.5, 0.5}, {0, 2}}, 1},
       {{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 1}, {0, 1}}, 2},
       // A window, whose hole is joined to its rim.
       {{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}, 8}}));
  for (size_t first = 0; first < outline.size(); ++first) check_covers(outline, first, area);
}

TEST_CASE_METHOD(ObjFiles, "a face may have any number of corners") {
  constexpr int kCorners = 2000;
  std::vector<glm::dvec2> gear;
  gear.reserve(kCorners);
  for (int i = 0; i < kCorners; ++i) {
    const double angle = 2 * M_PI * i / kCorners;
    gear.push_back(glm::dvec2(std::cos(angle), std::sin(angle)) * (1.0 + i % 2));
  }
  check_covers(gear, 0, kCorners * std::sin(2 * M_PI / kCorners));
}

TEST_CASE_METHOD(ObjFiles, "map coordinates keep their millimetres in every export") {
  const std::vector<dvec3> places{{500000.001, 5400000.002, 300.003},
                                  {500001.304, 5400000.205, 300.056},
                                  {499999.807, 5400001.308, 300.159}};
  std::string text;
  for (const dvec3 p : places) text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
  write("a.obj", text + "f 1 2 3\n");
  must("vbake bake a.obj -o out.glb -o out.ply");
  check_valid_gltf("out.glb");
  for (const char* file : {"a.obj", "out.glb", "out.ply"}) {
    const Scene scene = load_asset(*this / file).scene;
    for (size_t v = 0; v < 3; ++v) check_near(scene.positions.at(v), places[v], 1e-6);
  }
}

TEST_CASE_METHOD(ObjFiles, "an OBJ's colours stay on their own vertices") {
  const std::string red = GENERATE("1 0 0", "255 0 0", "1 0 0 1", "255 0 0 1", "2.5 0 0");
  const Scene scene = load_obj("v 0 0 0\nv 1 0 0 " + red + "\nv 0 1 0\nf 1 2 3\n");
  for (size_t v = 0; v < 3; ++v) check_near(scene.colors.at(v), v == 1 ? kX : dvec3(1), 1e-6);
  CHECK(scene.colors[1].a == 1);
}

TEST_CASE_METHOD(ObjFiles, "an OBJ gives the same triangle however it is typed") {
  const std::string text =
      GENERATE("v 0 0 0\rv 1.5 0 0\rv 0 1 0\rf 1 2 3\r",
               "  v\t0 0 0\n v +1,5 0 0 # a note\nv 0 1e0 0 1\nf -3 -2 -1 # too",
               "f 1/1/1 2/1/1 \\\r\n 3/1/1\nv 0 0 0\nv 1.5 0 0\nv 0 1 \\\n0\n",
               "v 1e-330 0 0#a b\nv 1.5f 0 0\nv 0, 1, 0\nf 1 2 3#c\n",
               "# C:\\\nv 0 0 0\nv 1.5 0 0\nv 0 1 0\nvn -1.#IND 0 0\nf 1//1 2//1 3//1");
  const Scene scene = load_obj(text);
  CHECK((scene.positions == std::vector<dvec3>{dvec3(0), 1.5 * kX, kY}));
  check_near(scene.normals[0], kZ, 1e-6);
}

TEST_CASE_METHOD(ObjFiles, "a fault in an OBJ or its MTL is named with its line") {
  const std::string bake = "vbake bake a.obj -o out.h5";
  write("a.obj", "v 0 0 0\nv 1 0\n");
  check_refused(bake, {"line 2", "2 of its 3 numbers"});
  write("a.obj", "v 0 0 0\n\nv 1,0,0\n");
  check_refused(bake, {"line 3", "\"1,0,0\" is not a number"});
  write("a.obj", "v\u00A00 0 0\n");
  check_refused(bake, {"line 1", "no-break space"});
  write("a.obj", "mtllib a.mtl\n");
  write("a.mtl", "newmtl paint\nKd nan\n");
  check_refused(bake, {"a.mtl: line 2", "\"nan\""});
}

TEST_CASE_METHOD(ObjFiles, "an OBJ's faces go to the object and the material before them") {
  write("one.mtl", "newmtl red paint\nKd 1 0 0#red\nd\nmap_Ks C:\\\nnewmtl red paint\n");
  write("two.mtl", "newmtl grey\nKd 0.25\nd 1\nTr 1\n");
  const Scene scene = load_obj(
      "mtllib one.mtl two.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no left door\nf 1 2 3\n"
      "o roof\nusemtl red paint\nf 1 2 3\no left door\nusemtl grey\nf 1 2 3\n");
  std::map<std::string, float> reds;
  for (const Part& part : scene.parts) reds[part.path] = scene.materials[part.material].albedo.r;
  CHECK((reds ==
         std::map<std::string, float>{{"left door:0", 0.6F}, {"left door:1", 0.25F}, {"roof", 1}}));
  CHECK(scene.notes.empty());
}

TEST_CASE_METHOD(ObjFiles, "an MTL's textures are tiled and its opacity texture cuts out") {
  write("a map.png", encode_png(make_picture(1, 2, {255, 0, 0, 255, 0, 255, 0, 255})));
  write("mask.png", encode_png(make_picture(1, 1, {51, 51, 51, 255})));
  write("a.mtl",
        "newmtl leaf\nmap_Kd -bm 1 -s 1 3 -o 0 0.45 a map.png\nmap_d -s 1 3 -o 0 0.45 mask.png\n");
  const Scene scene =
      load_obj("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0.1\nusemtl leaf\nf 1/1 2/1 3/1\n");
  // V is 0.75, in the middle of the upper texel.
  check_near(vertex_albedos(prepare_scene(scene, {}))[0], kX, 1e-5);
  const Material& leaf = scene.materials[scene.parts[0].material];
  CHECK(leaf.alpha_mode == AlphaMode::kMask);
  CHECK(scene.images[leaf.textures[0].value().image].bytes[3] == 51);
}

}  // namespace vbake::test
