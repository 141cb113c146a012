#include <glib.h>

#include <regex>

#include "bake/result/result_file.h"
#include "bake/scene/kernel_scene.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// Two faces that meet at 45 degrees.
constexpr const char* kRoofObj = R"(mtllib my roof.mtl
o roof
v 0 0 0
v 0 0 1
v 1 0 1
v 1 0 0
v 2 -1 0
v 2 -1 1
vt 0.25 0.75
usemtl tiles
f 1/1 2/1 3/1 4/1
f 4/1 3/1 6/1 5/1
)";
constexpr const char* kRoofMtl =
    "newmtl tiles\nKd 0 0 0\nKe 3 0 1.5\nd 0.5\nmap_Kd maps/tuilé.png\n";

constexpr const char* kSquarePly = R"(ply
format ascii 1.0
element vertex 5
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
1 0 1 255 128 0
7 7 7 0 0 0
0 0 1 0 0 0
1 0 0 0 0 0
0 0 0 0 0 0
4 4 2 0 3
)";

constexpr const char* kTriangleStl = R"(solid part
facet normal 0 0 0
outer loop
vertex 0 0 2
vertex 1 0 2
vertex 0 1 2
endloop
endfacet
endsolid part
)";

// The first triangle is white, with UVs of 0. The second's colour and second UV are filled in.
constexpr const char* kSquareFbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
Objects: {{
Model: 1, "Model::square", "Mesh" {{ Version: 232 }}
Geometry: 2, "Geometry::square", "Mesh" {{
Vertices: *12 {{ a: 0,0,0, 0,0,1, 1,0,1, 1,0,0 }}
PolygonVertexIndex: *6 {{ a: 0,1,-3, 2,3,-1 }}
LayerElementColor: 0 {{ {0}
Colors: *24 {{ a: 1,1,1,1, 1,1,1,1, 1,1,1,1, {1}, {1}, {1} }} }}
LayerElementUV: 0 {{ {0}
UV: *12 {{ a: 0,0, 0,0, 0,0, 0,0, 0,0, 0,0 }} }}
LayerElementUV: 1 {{ {0}
UV: *12 {{ a: 0,0, 0,0, 0,0, {2}, {2}, {2} }} }}
Layer: 0 {{
LayerElement: {{ Type: "LayerElementColor"
TypedIndex: 0 }}
LayerElement: {{ Type: "LayerElementUV"
TypedIndex: 0 }}
LayerElement: {{ Type: "LayerElementUV"
TypedIndex: 1 }} }} }} }}
Connections: {{
C: "OO",1,0
C: "OO",2,1 }}
)";

std::string replaced(const std::string& text, const char* from, const char* to) {
  return std::regex_replace(text, std::regex(from), to);
}

}  // namespace

TEST_CASE("an OBJ loads with its materials however it was saved") {
  const bool windows = GENERATE(false, true);
  const auto save = [&](const std::string& text) {
    return windows ? "\xEF\xBB\xBF" + replaced(replaced(text, "\n", "\r\n"), "maps/", "maps\\")
                   : text;
  };
  const Sandbox sandbox;
  sandbox.write("a b/my roof.mtl", save(kRoofMtl));
  sandbox.write(
      "a b/maps/tuilé.png",
      encode_png(make_picture(2, 2, {0, 255, 0, 255, 9, 9, 9, 255, 9, 9, 9, 255, 9, 9, 9, 255})));
  const Path path = sandbox.write(windows ? "a b/TOÎT 1.OBJ" : "a b/roof.obj", save(kRoofObj));
  const Scene scene = load_asset(path).scene;
  CHECK(scene.notes.empty());
  CHECK(scene.parts.at(0).path == "roof");
  CHECK(scene.triangles.size() == 4);
  CHECK(scene.positions.size() == 8);
  CHECK(scene.materials[0].alpha == 0.5);
  check_near(scene.materials[0].emission, {3, 0, 1.5}, 1e-6);
  check_near(vertex_albedos(prepare_scene(scene, {}))[0], kY, 1e-6);
  sandbox.must("vbake bake 'a b'/*.[oO][bB][jJ] -o out.glb");
  sandbox.check_valid_gltf("out.glb");

  LoadOptions smooth;
  smooth.crease_degrees = 60;
  CHECK(load_asset(path, smooth).scene.positions.size() == 6);
}

TEST_CASE("an OBJ names the files that it misses or may not read") {
  const Sandbox sandbox;
  sandbox.write("roof.obj", kRoofObj);
  CHECK(has(sandbox.must("vbake bake roof.obj -o out.h5").err, "my roof.mtl"));
  sandbox.write("my roof.mtl", kRoofMtl);
  CHECK(has(sandbox.must("vbake bake roof.obj -o out.h5").err, "tuilé.png"));
  sandbox.write("deep/roof.obj", replaced(kRoofObj, "mtllib ", "mtllib ../"));
  sandbox.check_refused("vbake bake deep/roof.obj -o out.h5", {"--asset-root"});
  sandbox.write("comma.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n");
  sandbox.check_refused("vbake bake comma.obj -o out.h5", {"comma.obj", "out of range"});
}

TEST_CASE("an OBJ's materials are read as scanners and modellers mean them") {
  const Sandbox sandbox;
  sandbox.write("glow.png", encode_png(make_picture(1, 1, {255, 255, 255, 255})));
  sandbox.write("my roof.mtl", "newmtl tiles\nKd 1 1 1\nTr 1.000000\nmap_Ke glow.png\n");
  const Scene scene = load_asset(sandbox.write("roof.obj", kRoofObj)).scene;
  CHECK(scene.materials[0].alpha == 1);
  CHECK(scene.materials[0].emission == glm::vec3(1));

  const Path scan =
      sandbox.write("scan.obj", "v 0 0 0 1 0 1\nv 1 0 0 1 0 1\nv 0 1 0 1 0 1\nf 1 2 3\n");
  check_near(vertex_albedos(prepare_scene(load_asset(scan).scene, {}))[0], {1, 0, 1}, 1e-6);
}

TEST_CASE("the normals at a cone's tip are means of the faces within the crease angle") {
  constexpr int kFaces = 3000;
  std::string obj = "v 0 1 0\n";
  for (int i = 0; i < kFaces; ++i)
    obj += fmt::format("v {} 0 {}\n", std::cos(2 * M_PI * i / kFaces),
                       std::sin(2 * M_PI * i / kFaces));
  for (int i = 0; i < kFaces; ++i) obj += fmt::format("f 1 {} {}\n", 2 + (i + 1) % kFaces, 2 + i);
  const Sandbox sandbox;
  const Scene scene = load_asset(sandbox.write("cone.obj", obj)).scene;
  CHECK(scene.positions.size() == 2 * kFaces);

  // Faces that are `turn` apart around the axis meet at 30 degrees.
  const double turn = std::acos(2 * std::cos(M_PI / 6) - 1);
  double worst = 0;
  for (const auto& triangle : scene.triangles) {
    const dvec3 rim = scene.positions[triangle[1]];
    const dvec3 outward = glm::normalize(rim + scene.positions[triangle[2]]);
    const dvec3 at_tip = glm::normalize(kY + outward * std::sin(turn) / turn);
    worst = std::max({worst, glm::distance(dvec3(scene.normals[triangle[0]]), at_tip),
                      glm::distance(dvec3(scene.normals[triangle[1]]), glm::normalize(kY + rim))});
  }
  CHECK(worst < 1e-3);
}

TEST_CASE("corners are joined unless they differ in colour or in a second UV set") {
  const auto count_vertices = [](const char* colors, const char* second_uvs) {
    constexpr const char* kByCorner =
        "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
    const Sandbox sandbox;
    const std::string fbx = fmt::format(fmt::runtime(kSquareFbx), kByCorner, colors, second_uvs);
    return load_asset(sandbox.write("square.fbx", fbx)).scene.positions.size();
  };
  const char* white = "1,1,1,1";
  CHECK(count_vertices(white, "0,0") == 4);
  CHECK(count_vertices("1,0,0,1", "0,0") == 6);
  CHECK(count_vertices(white, "1,0") == 6);
}

TEST_CASE("a PLY keeps its vertices in order") {
  const Sandbox sandbox;
  const std::string text =
      GENERATE(false, true) ? "\xEF\xBB\xBF" + replaced(kSquarePly, "\n", "\r\n") : kSquarePly;
  const Scene scene = load_asset(sandbox.write("a.PLY", text)).scene;
  CHECK((scene.positions ==
         std::vector<dvec3>{{1, 0, 1}, {7, 7, 7}, {0, 0, 1}, {1, 0, 0}, {0, 0, 0}}));
  CHECK(scene.triangles.size() == 2);
  check_near(scene.normals[0], kY, 1e-6);
  check_near(vertex_albedos(prepare_scene(scene, {}))[0], {1, 0.21586, 0}, 1e-4);
}

TEST_CASE("a PLY that is cut short is refused") {
  const Sandbox sandbox;
  const std::string text = kSquarePly;
  for (const size_t size : {size_t{40}, text.size() - 30, text.size() - 5}) {
    sandbox.write("cut.ply", text.substr(0, size));
    sandbox.check_refused("timeout 20 vbake bake cut.ply -o out.h5", {"cut.ply"});
  }
  sandbox.write("in.glb", encode_glb(make_still_life()));
  sandbox.must("vbake bake in.glb -o cut.ply && truncate -s -20 cut.ply");
  sandbox.check_refused("timeout 20 vbake bake cut.ply -o out.h5", {"cut.ply"});
}

TEST_CASE("an STL with Z up is turned to Y up") {
  const Sandbox sandbox;
  LoadOptions options;
  options.z_up = true;
  const std::string text =
      GENERATE(false, true) ? "\xEF\xBB\xBF" + replaced(kTriangleStl, "\n", "\r\n") : kTriangleStl;
  const Scene scene = load_asset(sandbox.write("a.stl", text), options).scene;
  check_near(scene.positions.at(2), {0, 2, -1}, 1e-6);
  check_near(scene.normals[0], kY, 1e-6);
}

TEST_CASE("the flag --scale gives a file its units but not a blocker that has its own") {
  const Sandbox sandbox;
  sandbox.write("part.stl", kTriangleStl);
  Scene lid;
  for (const double z : {0.001, 0.003}) add_square(lid, z * kZ, kZ, 1, dvec3(0));
  sandbox.write("lid.glb", encode_glb(lid));
  sandbox.must("vbake bake part.stl --scale 0.001 --blocker lid.glb -o out.h5 -o out.glb");
  check_near(load_asset(sandbox / "out.glb").scene.positions.at(1), {0.001, 0, 0.002}, 1e-9);
  CHECK(read_result(sandbox / "out.h5").data["ao"].values[0] < 0.01);
  sandbox.check_refused("vbake bake lid.glb --scale 2 -o out.h5", {"--scale", "metres"});
}

TEST_CASE("a text STL keeps its vertices at map coordinates") {
  const Sandbox sandbox;
  const Path far = sandbox.write("far.stl", replaced(kTriangleStl, " 2\n", " 5400000.123\n"));
  const Scene scene = load_asset(far).scene;
  check_near(scene.positions.at(1), {1, 0, 5400000.123}, 1e-6);
  CHECK(scene.notes.empty());
}

TEST_CASE("a binary STL is known by its size and says where its floats are coarse") {
  const Sandbox sandbox;
  std::string file = GENERATE(as<std::string>(), "solid", "\xFF\xFE");
  file.resize(80, ' ');
  const std::array<float, 12> facet{0, 0, 1, 0, 0, 54e5, 1, 0, 54e5, 0, 1, 54e5};
  file.append("\1\0\0\0", 4).append(reinterpret_cast<const char*>(facet.data()), sizeof facet);
  file.append(2, '\0');
  const Scene scene = load_asset(sandbox.write("far.stl", file)).scene;
  check_near(scene.positions.at(1), {1, 0, 54e5}, 0);
  CHECK(has(scene.notes.at(0), "off by 0.3"));
  sandbox.write("cut.stl", file.replace(0, 5, "solid").substr(0, 100));
  sandbox.check_refused("vbake bake cut.stl -o out.h5", {"cut.stl", "its size does not suit"});
}

TEST_CASE("a text STL reads alike however it is typed") {
  const Sandbox sandbox;
  std::string capitals = kTriangleStl;
  for (char& letter : capitals) letter = g_ascii_toupper(letter);
  const std::string text = GENERATE_COPY(std::string(capitals), replaced(kTriangleStl, "\n", " "),
                                         replaced(kTriangleStl, " 2\n", " 0,2E+01\n"),
                                         replaced(kTriangleStl, "part", "part solid vertex facet"),
                                         replaced(kTriangleStl, "solid ", "solid"),
                                         replaced(kTriangleStl, "end", "end "),
                                         replaced(kTriangleStl, "vertex ", "vertex\n"));
  const Scene scene = load_asset(sandbox.write("a.stl", text + "\n" + text)).scene;
  REQUIRE(scene.parts.size() == 2);
  CHECK(g_ascii_strcasecmp(scene.parts[0].mesh.c_str(), "part") == 0);
  check_near(scene.positions.at(5), {0, 1, 2}, 0);
  CHECK(scene.notes.empty());
}

TEST_CASE("a text STL that is cut short or damaged says so") {
  const Sandbox sandbox;
  const Path unended = sandbox.write("a.stl", replaced(kTriangleStl, "endsolid part", ""));
  CHECK(has(load_asset(unended).scene.notes.at(0), "may be cut short"));
  const auto [from, to, message] = GENERATE(table<const char*, const char*, const char*>(
      {{"endloop\nendfacet\nendsolid part", "", "in the middle of a facet"},
       {"vertex 0 1 2", "", "line 8: a facet has only 2"},
       {"0 1 2", "0 one 2", "line 6: \"one\" is not a number"},
       {"solid part\nfacet", "facet", "does not begin with solid"}}));
  sandbox.write("bad.stl", replaced(kTriangleStl, from, to));
  sandbox.check_refused("vbake bake bad.stl -o out.h5", {"bad.stl", message});
}

TEST_CASE("an FBX from Blender comes in metres with its names") {
  const Sandbox sandbox;
  sandbox.must(
      "blender -b --factory-startup --python-exit-code 1 --python-expr 'import bpy; "
      "bpy.data.objects[\"Cube\"].location = (0, 0, 3); "
      "bpy.ops.export_scene.fbx(filepath=\"cube.fbx\")'");
  sandbox.must("vbake bake cube.fbx -o out.glb");
  sandbox.check_valid_gltf("out.glb");
  const Scene scene = load_asset(sandbox / "cube.fbx").scene;
  CHECK(scene.parts.at(0).path == "Cube");
  check_near(measure_bounds(scene).low, {-1, 2, -1}, 1e-5);
  check_near(measure_bounds(scene).high, {1, 4, 1}, 1e-5);
}

}  // namespace vbake::test
