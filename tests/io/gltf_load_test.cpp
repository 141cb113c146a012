#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include <glm/geometric.hpp>

#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

void check_is_the_square(const Scene& scene, double margin = 0) {
  REQUIRE(scene.triangles.size() == 2);
  for (const glm::uvec3 triangle : scene.triangles)
    check_near(area_vector(scene, triangle), kY, margin);
  for (const glm::vec3 normal : scene.normals) check_near(normal, kY, margin);
  check_near(measure_bounds(scene).low, dvec3(0), margin);
  check_near(measure_bounds(scene).high, {1, 0, 1}, margin);
}

std::vector<std::string> paths_of(const Scene& scene) {
  std::vector<std::string> paths;
  for (const Part& part : scene.parts) paths.push_back(part.path);
  return paths;
}

}  // namespace

TEST_CASE("every way to store a square loads as that square") {
  Document document = make_square_document();
  Json& primitive = first_primitive(document);
  SECTION("as it is") {}
  SECTION("without normals") { primitive["attributes"].erase("NORMAL"); }
  SECTION("without indices") {
    primitive = {
        {"attributes",
         {{"POSITION",
           add_floats(document, {0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0}, 3)}}}};
  }
  SECTION("as a strip") {
    primitive["mode"] = 5;
    primitive.erase("indices");
  }
  SECTION("as a fan with 8-bit indices") {
    primitive["mode"] = 6;
    primitive["indices"] = add_accessor<uint8_t>(
        document, {0, 1, 3, 2}, {{"componentType", 5121}, {"type", "SCALAR"}, {"count", 4}});
  }
  SECTION("interleaved") {
    const size_t both = add_floats(
        document, {0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0}, 3);
    document.json["bufferViews"].back()["byteStride"] = 24;
    document.json["accessors"][both]["count"] = 4;
    document.json["accessors"][1] = document.json["accessors"][2] =
        document.json["accessors"][both];
    document.json["accessors"][2]["byteOffset"] = 12;
  }
  SECTION("sparse over zeros") {
    const std::vector<uint16_t> places{1, 2, 3};
    const std::vector<float> values{0, 0, 1, 1, 0, 0, 1, 0, 1};
    const Json sparse = {
        {"count", 3},
        {"indices",
         {{"bufferView", document.add_view(std::as_bytes(std::span(places)))},
          {"componentType", 5123}}},
        {"values", {{"bufferView", document.add_view(std::as_bytes(std::span(values)))}}}};
    document.json["accessors"][1].erase("bufferView");
    document.json["accessors"][1]["sparse"] = sparse;
  }
  SECTION("quantised") {
    declare_extension(document, "KHR_mesh_quantization", true);
    primitive["attributes"]["POSITION"] =
        add_accessor<int16_t>(document, {0, 0, 0, 0, 0, 512, 512, 0, 0, 512, 0, 512},
                              {{"componentType", 5122}, {"type", "VEC3"}, {"count", 4}});
    primitive["attributes"]["NORMAL"] = add_accessor<int8_t>(
        document, {0, 127, 0, 0, 127, 0, 0, 127, 0, 0, 127, 0},
        {{"componentType", 5120}, {"type", "VEC3"}, {"count", 4}, {"normalized", true}});
    document.json["nodes"][0]["scale"] = {1.0 / 512, 1.0 / 512, 1.0 / 512};
  }
  SECTION("mirrored onto itself") {
    document.json["nodes"][0].update({{"scale", {-1, 1, 1}}, {"translation", {1, 0, 0}}});
  }
  SECTION("with meshopt") {
    const std::vector<float> positions{0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1};
    Bytes stored(meshopt_encodeVertexBufferBound(4, 12));
    stored.resize(
        meshopt_encodeVertexBuffer(stored.data(), stored.size(), positions.data(), 4, 12));
    const size_t view = document.add_view(std::as_bytes(std::span(stored)));
    Json compressed = document.json["bufferViews"][view];
    compressed.update({{"mode", "ATTRIBUTES"}, {"count", 4}, {"byteStride", 12}});
    document.json["bufferViews"][view] = {
        {"buffer", 1}, {"byteLength", 48}, {"extensions", {{gltf::kMeshopt, compressed}}}};
    document.json["buffers"][1] = {{"byteLength", 48},
                                   {"extensions", {{gltf::kMeshopt, {{"fallback", true}}}}}};
    document.json["accessors"][1]["bufferView"] = view;
    declare_extension(document, gltf::kMeshopt, true);
  }
  SECTION("with Draco") {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const float p[4][3]{{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}};
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), p[0], p[1], p[2]);
    builder.SetAttributeValuesForFace(id, draco::FaceIndex(1), p[0], p[2], p[3]);
    draco::EncoderBuffer stored;
    REQUIRE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &stored).ok());
    primitive["attributes"].erase("NORMAL");
    primitive["extensions"][gltf::kDraco] = {
        {"bufferView", document.add_view(std::as_bytes(std::span(stored.data(), stored.size())))},
        {"attributes", {{"POSITION", 0}}}};
    document.json["accessors"][0].erase("bufferView");
    document.json["accessors"][1].erase("bufferView");
    declare_extension(document, gltf::kDraco, true);
  }
  const Asset asset = load(document);
  check_is_the_square(asset.scene);

  // An export has no Draco, and can do without the other extensions too.
  const Bytes plain =
      add_attributes(asset, {{}, "{}"}, {.decodes_meshopt = true, .dequantizes = true});
  CHECK(!gltf::parse_document(plain).json.contains("extensionsUsed"));
  const Sandbox sandbox;
  check_is_the_square(load_asset(sandbox.write("plain.glb", plain)).scene);
  if (document.json.contains("extensionsUsed")) sandbox.check_valid_gltf("plain.glb");
}

TEST_CASE("KHR_meshopt_compression gives what EXT_meshopt_compression does") {
  Scene scene = make_still_life();
  add_sphere(scene, dvec3(1), Facing::kOut, 40);
  for (const dvec3 p : scene.positions)
    scene.colors.emplace_back(glm::fract(p), glm::fract(p.x * p.y));
  for (Part& part : scene.parts) part.has_colors = true;
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(scene));
  const std::string pack =
      R"(node "$SOURCE/tests/readers/node_modules/gltfpack/cli.js" -i in.glb )" +
      GENERATE(as<std::string>(), "-vc 8", "-vc 12 -vpf", "-noq");
  sandbox.must(pack + " -o plain.glb -cc && " + pack + " -o packed.glb -cz");
  REQUIRE(has(sandbox.read("packed.glb"), "KHR_meshopt_compression"));
  const Scene plain = load_asset(sandbox / "plain.glb").scene;
  const Scene packed = load_asset(sandbox / "packed.glb").scene;
  REQUIRE(packed.positions.size() == plain.positions.size());
  double worst_position = 0;
  float worst_color = 0;
  for (size_t v = 0; v < plain.positions.size(); ++v) {
    worst_position =
        std::max(worst_position, glm::distance(plain.positions[v], packed.positions[v]));
    worst_color = std::max(worst_color, glm::distance(plain.colors[v], packed.colors[v]));
  }
  CHECK(worst_position < 1e-3);
  CHECK(worst_color < 0.01);  // the colour filter rounds by a step or two
}

TEST_CASE("a .gltf loads with any line ends and a buffer whose name needs escapes") {
  Document document = make_square_document();
  const Sandbox sandbox;
  sandbox.write("a b/ü ♻.bin", document.binary);
  document.json["buffers"][0]["uri"] =
      GENERATE(as<std::string>(), "%C3%BC%20%E2%99%BB.bin", "ü ♻.bin");
  std::string text = GENERATE(as<std::string>(), "", "\xEF\xBB\xBF");
  for (const char letter : document.json.dump(1))
    text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  check_is_the_square(load_asset(sandbox.write("a b/SQUARE.GLTF", text)).scene);
}

TEST_CASE("transforms compose and normals stay perpendicular under uneven scale") {
  Document document = make_square_document();
  const double half = std::sqrt(0.5);
  document.json["nodes"][0]["matrix"] = {half, half, 0, 0, -half, half, 0, 0,
                                         0,    0,    1, 0, 0,     0,    5, 1};
  document.json["nodes"].push_back({{"children", {0}}, {"scale", {-2, 1, 3}}});
  document.json["scenes"][0]["nodes"] = {1};
  const Scene scene = load(document).scene;
  check_near(scene.positions[3], {-2 * half, half, 18}, 1e-12);
  check_near(scene.normals[0], glm::normalize(dvec3(1, 2, 0)), 1e-6);
  check_near(glm::normalize(area_vector(scene, scene.triangles[0])), scene.normals[0], 1e-6);
}

TEST_CASE("paths are unique and numbered only where needed") {
  Document document = make_square_document();
  document.json["meshes"].push_back(
      {{"primitives", {first_primitive(document), first_primitive(document)}}});
  document.json["nodes"] = Json::parse(R"([
    {"name": "car", "children": [1, 2, 3, 4, 5]}, {"name": "wheel", "mesh": 0}, {"mesh": 0},
    {"name": "wheel", "mesh": 0}, {"name": "door", "mesh": 1}, {"name": "wheel#1", "mesh": 0},
    {"name": "not in the scene", "mesh": 0}])");
  CHECK(paths_of(load(document).scene) == std::vector<std::string>{"car/wheel#0", "car/#0",
                                                                   "car/wheel#1", "car/door:0",
                                                                   "car/door:1", "car/wheel#1#1"});
}

TEST_CASE("each GPU instance is a part") {
  Document document = make_square_document();
  const Json attributes = {{"TRANSLATION", add_floats(document, {0, 0, 0, 0, 4, 0}, 3)},
                           {"SCALE", add_floats(document, {1, 1, 1, 2, 2, 2}, 3)}};
  document.json["nodes"][0]["extensions"][gltf::kInstancing]["attributes"] = attributes;
  document.json["nodes"][0]["translation"] = {10, 0, 0};
  const Scene scene = load(document).scene;
  CHECK(paths_of(scene) == std::vector<std::string>{"part0@0", "part0@1"});
  check_near(scene.positions[7], {12, 4, 2}, 0);
}

TEST_CASE("morphs take the node's weights before the mesh's") {
  Document document = make_square_document();
  const size_t lift = add_floats(document, {0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0}, 3);
  first_primitive(document)["targets"] = {{{"POSITION", lift}}};
  document.json["meshes"][0]["weights"] = {0.25};
  CHECK(load(document).scene.positions[0].y == 0.25);
  document.json["nodes"][0]["weights"] = {0.75};
  CHECK(load(document).scene.positions[0].y == 0.75);
}

TEST_CASE("a skinned mesh is placed by its joints alone") {
  Document document = make_square_document();
  first_primitive(document)["attributes"]["JOINTS_0"] =
      add_accessor<uint8_t>(document, {0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0},
                            {{"componentType", 5121}, {"type", "VEC4"}, {"count", 4}});
  first_primitive(document)["attributes"]["WEIGHTS_0"] =
      add_floats(document, {1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 1, 0, 0}, 4);
  const size_t inverses = add_floats(document, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,
                                                1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1},
                                     16);
  document.json["skins"][0] = {{"joints", {1, 2}}, {"inverseBindMatrices", inverses}};
  document.json["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "translation": [99, 0, 0]},
    {"children": [2], "translation": [0, 0, 7]}, {"translation": [0, 3, 0]}])");
  document.json["scenes"][0]["nodes"] = {0, 1};
  const Scene scene = load(document).scene;
  check_near(scene.positions[0], {0, 0, 7}, 1e-12);
  check_near(scene.positions[2], {1, 1, 7}, 1e-12);
  check_near(scene.positions[3], {1, 2, 8}, 1e-12);
}

TEST_CASE("points and lines are skipped with a note") {
  Document document = make_square_document();
  Json skipped = first_primitive(document);
  skipped["mode"] = GENERATE(0, 1, 2, 3);
  document.json["meshes"][0]["primitives"].push_back(skipped);
  const Scene scene = load(document).scene;
  check_is_the_square(scene);
  REQUIRE(scene.notes.size() == 1);
  CHECK(has(scene.notes[0], "part0:1"));
}

TEST_CASE("extensions that take light or shadow away are heeded") {
  Document document = make_square_document();
  first_primitive(document)["material"] = 0;
  Json& material = document.json["materials"][0] = {{"emissiveFactor", {1, 1, 1}}};
  material["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1;
  material["pbrMetallicRoughness"]["metallicFactor"] = 0.75;
  CHECK(load(document).scene.materials[0].transmission == 0.25F);
  material["extensions"]["KHR_materials_unlit"] = Json::object();
  CHECK(load(document).scene.materials[0].emission == glm::vec3(0));
  document.json["nodes"].push_back(
      {{"children", {2}}, {"extensions", {{"KHR_node_visibility", {{"visible", false}}}}}});
  document.json["nodes"].push_back({{"mesh", 0}});
  document.json["scenes"][0]["nodes"].push_back(1);
  CHECK(load(document).scene.parts.size() == 1);
}

}  // namespace vbake::test
