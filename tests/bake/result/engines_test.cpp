#include "bake/result/result_file.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

class Exports : public Sandbox {
 public:
  // Bakes in.glb to out.glb, which must be valid. The notes go to `notes`.
  Document bake(const std::string& flags) {
    notes = must("vbake bake in.glb -o out.glb " + flags).err;
    check_valid_gltf("out.glb");
    return gltf::parse_document(read_file(*this / "out.glb"));
  }

  std::string notes;
};

// A square with two UV sets, and an occlusion texture of its own on the second.
Document make_mapped_square() {
  Document document = make_square_document();
  const size_t uvs = add_floats(document, std::vector<float>(8, 0.25F), 2);
  first_primitive(document)["attributes"].update({{"TEXCOORD_0", uvs}, {"TEXCOORD_1", uvs}});
  document.json["materials"][0]["occlusionTexture"] = {
      {"index", add_texture(document, encode_png(white_texel()))}, {"texCoord", 1}};
  return document;
}

}  // namespace

TEST_CASE_METHOD(Exports, "a pack takes four or eight bytes a vertex") {
  const Scene scene = make_still_life();
  write("in.glb", encode_glb(scene));
  const size_t before = gltf::parse_document(encode_glb(scene)).binary.size();
  const auto bytes_for = [&](const std::string& flags) {
    return (bake(flags).binary.size() - before) / scene.positions.size();
  };
  CHECK(bytes_for("--pack occlusion") == 4);
  CHECK(bytes_for("--pack bounce") == 8);
  CHECK(bytes_for("--occlusion-texture") == 4);
  CHECK(bytes_for("--for three") == 8);
  check_refused("vbake bake in.glb -o out.glb --pack bounce --outputs occlusion_sh",
                {"transfer_sh"});
}

TEST_CASE_METHOD(Exports, "three.js and Babylon.js darken the paint by ao with no custom shader") {
  write("in.glb", encode_glb(make_still_life()));
  must("vbake bake in.glb -o floats.glb");
  bake(GENERATE("--occlusion-texture", "--for three"));
  const Json found = Json::parse(
      must(R"(node "$SOURCE/tests/readers/engines.mjs" compareOcclusion in.glb out.glb floats.glb)")
          .out);
  CAPTURE(found);
  CHECK(found["pixels"] > 10000);
  // In 255ths. Three pictures of 8 bits go into each error.
  for (const char* engine : {"three", "babylon"}) {
    CHECK(found[engine]["error"] < 2.5);
    CHECK(found[engine]["darkening"] > 50);
  }
}

TEST_CASE_METHOD(Exports, "a material's own occlusion texture is replaced and comes back") {
  const Document source = make_mapped_square();
  write("in.glb", gltf::write_glb(source));
  // Unity's shaders reach only two sets.
  const auto [flags, set] =
      GENERATE(table<std::string, int>({{"--occlusion-texture", 2}, {"--for unity", 1}}));
  CHECK(bake(flags).json["materials"][0]["occlusionTexture"]["texCoord"] == set);
  CHECK(has(notes, "replaces the occlusion texture of these materials: \"material0\""));

  must("mv out.glb in.glb");
  CHECK(bake("--for unity --no-occlusion-texture").json["materials"] == source.json["materials"]);
  CHECK(bake(flags).json["textures"].size() == 2);
  const Document plain = bake("");
  CHECK(plain.json["materials"] == source.json["materials"]);
  CHECK(read_attribute(plain, 0, "TEXCOORD_1", 2)[0] == 0.25F);
}

TEST_CASE_METHOD(Exports, "a set that another texture uses is never taken for the occlusion") {
  Document source = make_mapped_square();
  source.json["materials"][0]["emissiveTexture"] = {{"index", 0}, {"texCoord", 1}};
  write("in.glb", gltf::write_glb(source));
  CHECK(read_attribute(bake("--for godot"), 0, "TEXCOORD_1", 2)[0] == 0.25F);
  CHECK(has(notes, "Godot can show a texture only with the first 2 UV sets"));
}

TEST_CASE_METHOD(Exports, "every material of a part gets the ramp and its other users stay open") {
  Document source = make_square_document();
  Json& json = source.json;
  json["materials"].push_back(Json::object());
  json["meshes"].push_back(Json(json["meshes"][0]));
  json["nodes"].push_back({{"mesh", 1}});
  json["scenes"].push_back({{"nodes", {1}}});
  first_primitive(source).erase("material");
  gltf::add_extension(json, json, "KHR_materials_variants", {{"variants", {{{"name", "red"}}}}});
  gltf::add_extension(json, first_primitive(source), "KHR_materials_variants",
                      {{"mappings", {{{"material", 0}, {"variants", {0}}}}}});
  write("in.glb", gltf::write_glb(source));
  const Document baked = bake("--occlusion-texture");
  std::vector<bool> with_ramp;
  for (const Json& material : baked.json["materials"])
    with_ramp.push_back(material.contains("occlusionTexture"));
  CHECK((with_ramp == std::vector<bool>{true, false, true}));
  CHECK(read_attribute(baked, 1, "TEXCOORD_1", 2)[0] == near(255.5 / 256, 1e-4));
}

TEST_CASE_METHOD(Exports, "a posed variant becomes the default and leaves the others alone") {
  Document source = make_square_document();
  Json& json = source.json;
  json["materials"].push_back({{"name", "red paint"}, {"extras", {{"vbake", "a studio's own"}}}});
  gltf::add_extension(json, json, "KHR_materials_variants",
                      {{"variants", {{{"name", "red"}}, {{"name", "plain"}}}}});
  gltf::add_extension(json, first_primitive(source), "KHR_materials_variants",
                      {{"mappings", {{{"material", 1}, {"variants", {0}}}}}});
  write("in.glb", gltf::write_glb(source));
  bake("--variant red --posed");
  LoadOptions options;
  CHECK(load_asset(*this / "out.glb", options).scene.materials[0].name == "red paint");
  options.state.variant = "plain";
  CHECK(load_asset(*this / "out.glb", options).scene.materials[0].name == "material0");
}

TEST_CASE_METHOD(Exports, "the flag --for flips v and picks the encoding for its importer") {
  write("in.glb", gltf::write_glb(make_square_document()));
  const auto [engine, is_flipped, type] =
      GENERATE(table<std::string, bool, int>({{"unity", true, 5123},
                                              {"unreal", false, 5126},
                                              {"godot", false, 5126},
                                              {"three", false, 5123}}));
  const Document baked = bake("--for " + engine);
  // An open square has no bounce: both bytes of v are 128.
  const double v = 128.0 / 255;
  CHECK(read_attribute(baked, 0, "TEXCOORD_2", 2)[1] == near(is_flipped ? 1 - v : v, 1e-6));
  CHECK(baked.json["accessors"].back()["componentType"] == type);
  CHECK(has(notes, "holds the packed bounce"));
}

TEST_CASE_METHOD(Exports, "in Blender the packed direction of an open face is its normal") {
  Scene scene;
  add_square(scene, dvec3(0), {0.48, 0.6, -0.64}, 1, dvec3(1));
  write("in.glb", encode_glb(scene));
  bake("--for blender --pack occlusion --color ao");
  must(
      R"(blender -b --python-exit-code 1 -P "$SOURCE/tests/readers/blender.py" -- out.glb blender.json)");
  const Json found = Json::parse(read("blender.json"))["part0"];
  CHECK(has(notes, found["uv_name"]));
  std::vector<int> bytes;
  for (const double coordinate : found["uv"]) {
    const auto [high, low] = std::div(static_cast<int>(std::lround(coordinate * 65535)), 256);
    bytes.insert(bytes.end(), {high, high % 2 == 1 ? 255 - low : low});
  }
  CHECK(bytes[0] == 255);
  for (size_t axis = 0; axis < 3; ++axis)
    CHECK((bytes[axis + 1] - 128) / 127.0 ==
          near(found["normal"][axis].get<double>() * 2 / 3, 0.005));
}

TEST_CASE_METHOD(Exports, "the flag --meshopt shrinks an export and loses nothing") {
  must("vbake demo -o in.glb --triangles 8000");
  const size_t plain_size = bake("--pack bounce").binary.size();
  must("mv out.glb plain.glb");
  CHECK(bake("--pack bounce --meshopt").binary.size() < plain_size * 3 / 4);
  const std::string three = R"(node "$SOURCE/tests/readers/three.mjs" )";
  CHECK(must(three + "out.glb").out == must(three + "plain.glb").out);

  // The validator cannot look inside meshopt, so it is given the data decoded again.
  must("mv out.glb in.glb");
  CHECK(!bake("--for blender").json.contains("extensionsRequired"));
  const auto list_areas = [&](const char* file) {
    const Scene scene = load_asset(*this / file).scene;
    std::vector<glm::vec3> areas;
    for (const glm::uvec3 t : scene.triangles) areas.emplace_back(area_vector(scene, t));
    return areas;
  };
  const auto is_near = [](glm::vec3 a, glm::vec3 b) { return glm::distance(a, b) < 1e-7; };
  CHECK(std::ranges::equal(list_areas("out.glb"), list_areas("plain.glb"), is_near));
}

TEST_CASE_METHOD(Exports, "the flag --posed writes the pose that was baked") {
  Document source = make_square_document();
  Json& json = source.json;
  json["nodes"].push_back({{"name", "hinge"}, {"children", {0}}, {"scale", {2, 2, 2}}});
  json["nodes"][0]["scale"] = {-1, 3, 1};
  json["scenes"][0]["nodes"] = {1};
  const size_t times = add_floats(source, {0, 1}, 1);
  json["accessors"][times].update({{"min", {0}}, {"max", {1}}});
  json["animations"][0] = {
      {"samplers", {{{"input", times}, {"output", add_floats(source, {0, 0, 0, 0, 4, 0}, 3)}}}},
      {"channels", {{{"sampler", 0}, {"target", {{"node", 1}, {"path", "translation"}}}}}}};
  write("in.glb", gltf::write_glb(source));
  write("open.toml", "time = 0.5\n[[pose]]\npath = 'part0'\naxis = [1, 1, 0]\ndegrees = 50\n");
  CHECK(bake("--config open.toml -o out.h5").json["nodes"] == json["nodes"]);
  CHECK(has(notes, "--posed"));

  must("vbake export out.h5 -o out.glb --posed");
  check_valid_gltf("out.glb");
  const Result result = read_result(*this / "out.h5");
  const Scene posed = load_asset(*this / "out.glb").scene;
  for (size_t v = 0; v < 4; ++v) check_near(posed.positions[v], result.positions[v], 1e-9);

  json["nodes"][1]["scale"] = {1, 2, 3};
  write("in.glb", gltf::write_glb(source));
  check_refused("vbake plan in.glb -o out.glb --config open.toml --posed --work work",
                {"hinge/part0", "unevenly"});
}

}  // namespace vbake::test
