#include <glm/gtc/type_ptr.hpp>

#include "bake/result/result_file.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// A painted, turned square under a sky of 0.5, 1 and 2.
class BakedSquare : public Sandbox {
 public:
  BakedSquare() {
    Document document = make_square_document();
    first_primitive(document)["attributes"].update(
        {{"TEXCOORD_0", add_floats(document, std::vector<float>(8, 0.25F), 2)},
         {"COLOR_0",
          add_floats(document,
                     {0.1F, 0.2F, 0.3F, 0.1F, 0.2F, 0.3F, 0.1F, 0.2F, 0.3F, 0.1F, 0.2F, 0.3F},
                     3)}});
    document.json["nodes"][0]["rotation"] = {0.1, 0.7, -0.5, 0.5};
    write("in.glb", gltf::write_glb(document));
    normal = load(document).scene.normals[0];
    must("vbake bake in.glb -o out.h5 --sky 0.5,1,2 && rm in.glb");
  }

  Document exported(const std::string& flags) const {
    must("vbake export out.h5 -o out.glb " + flags);
    check_valid_gltf("out.glb");
    return gltf::parse_document(read_file(*this / "out.glb"));
  }

  static dvec3 first3(const Document& document, const char* name, size_t width = 3) {
    return glm::make_vec3(read_attribute(document, 0, name, width).data());
  }

  dvec3 normal;
};

}  // namespace

TEST_CASE_METHOD(BakedSquare, "a bake goes into the colours or one channel of them") {
  check_near(first3(exported("--color illumination"), "COLOR_0", 4), {0.5, 1, 1}, 1e-5);
  CHECK(has(must("vbake export out.h5 -o out.glb --color illumination").err, "cut off"));
  check_near(first3(exported("--color ao --color-channel g"), "COLOR_0", 4), {0.1, 1, 0.3}, 1e-5);
  check_refused("vbake export out.h5 -o out.glb --color bent_normal", {"--color"});
  check_refused("vbake export out.h5 -o out.glb --uv illumination_sh", {"illumination_sh"});
}

TEST_CASE_METHOD(BakedSquare, "the flag --color says what it replaces and what it drops") {
  const std::string line = "vbake export out.h5 -o out.glb ";
  const std::string notes = must(line + "--color illumination --color ao").err;
  CHECK(has(notes, "ao replaces the vertex colours of these parts: \"part0\""));
  CHECK(has(notes, "only the last --color, ao, and not: \"illumination\""));
  CHECK(!has(must(line + "--color ao --color-channel a").err, "note"));

  Document leaf = make_square_document();
  leaf.json["materials"][0]["alphaMode"] = GENERATE("MASK", "BLEND");
  write("leaf.glb", gltf::write_glb(leaf));
  CHECK(has(must("vbake bake leaf.glb -o out.glb --color ao --color-channel a").err, "cuts holes"));
}

TEST_CASE_METHOD(BakedSquare, "baking a baked file does not take its light for albedo") {
  exported("--color illumination --uv ao");
  const std::string again =
      "vbake bake out.glb --color illumination --uv ao --sky 0.5,1,2 -o again.h5 -o again.glb";
  must(again);
  check_near(load_asset(*this / "again.glb").scene.colors.at(0), {0.1, 0.2, 0.3}, 1e-6);
  CHECK(load_asset(*this / "again.glb").scene.parts[0].uv_sets == 1);
  must("cp again.glb out.glb && " + again + " && cmp out.glb again.glb");

  must("vbake export out.h5 -o out.ply");
  CHECK(load_asset(*this / "out.ply").scene.colors.empty());
}

TEST_CASE_METHOD(BakedSquare, "values are packed in order into the spare UV sets") {
  Document document = exported("--uv illumination,ao --no-attributes");
  CHECK(read_attribute(document, 0, "TEXCOORD_0", 2)[0] == 0.25F);
  CHECK(read_attribute(document, 0, "TEXCOORD_1", 2)[0] == near(0.5, 1e-5));
  CHECK(read_attribute(document, 0, "TEXCOORD_2", 2)[0] == near(2, 1e-5));
  CHECK(read_attribute(document, 0, "TEXCOORD_2", 2)[1] == near(1, 1e-5));
  CHECK(!first_primitive(document)["attributes"].contains("_AO"));
  CHECK(read_attribute(exported("--uv illumination --first-uv 3 --flip-v"), 0, "TEXCOORD_3",
                       2)[1] == near(0, 1e-5));
  check_refused("vbake export out.h5 -o out.glb --uv ao --first-uv 0", {"--first-uv"});
}

TEST_CASE_METHOD(BakedSquare, "vectors and SH follow the space and the axes asked for") {
  const dvec3 n = normal;
  const auto [flags, expected] = GENERATE_COPY(
      table<std::string, dvec3>({{"--space world", n},
                                 {"--space world --axes unity", dvec3(-n.x, n.y, n.z)},
                                 {"--space world --axes unreal --quantize", dvec3(n.x, n.z, n.y)},
                                 {"--space world --axes blender", dvec3(n.x, -n.z, n.y)},
                                 {"--space world --for unity --attributes", dvec3(-n.x, n.y, n.z)},
                                 {"--space world --for unity --attributes --axes gltf", n},
                                 {"--axes unreal", kZ}}));
  const Document document = exported(flags);
  check_near(first3(document, "_BENT_NORMAL"), expected, 1e-4);
  for (size_t k = 1; k < 8; ++k) {
    CHECK(read_attribute(document, 0, k < 4 ? "_OCCLUSION_SH_0" : "_OCCLUSION_SH_1", 4)[k % 4] ==
          near((k < 4 ? 2.0 / 3 : 0.25) * reference_sh(k, expected), 1e-4));
  }
}

TEST_CASE_METHOD(BakedSquare, "quantised light states its scale") {
  const Document document = exported("--quantize --color ao");
  const double scale = document.json["asset"]["extras"]["vbake"]["scales"]["_ILLUMINATION"];
  check_near(first3(document, "_ILLUMINATION") * scale, {0.5, 1, 2}, 1e-4);
  CHECK(document.json["accessors"].back()["componentType"] == 5122);
}

TEST_CASE_METHOD(BakedSquare, "a .gltf and a .ply hold the same mesh and values") {
  must("vbake export out.h5 -o out.gltf -o out.ply -o out.glb");
  check_valid_gltf("out.gltf");
  const Scene scene = load_asset(*this / "out.glb").scene;
  CHECK(load_asset(*this / "out.gltf").scene.positions == scene.positions);
  check_near(load_asset(*this / "out.ply").scene.positions.at(3), scene.positions[3], 1e-6);
  const std::string ply = read("out.ply");
  CHECK(has(ply, "property uchar alpha\nproperty float ao\nproperty float bent_normal_0\n"));
  // The colour follows the position and the normal. In sRGB, 0.5 is 188 (0xBC).
  CHECK(ply.substr(ply.find("end_header\n") + 11 + 24, 4) == "\xBC\xFF\xFF\xFF");
}

TEST_CASE("three.js and Blender read the values that were baked") {
  const Sandbox sandbox;
  const Scene scene = make_still_life();
  sandbox.write("in.glb", encode_glb(scene));
  sandbox.must(std::string("vbake bake in.glb -o out.h5 -o out.glb --color ao --uv ao ") +
               (GENERATE(true, false) ? "--quantize" : ""));
  Result result = read_result(sandbox / "out.h5");
  const auto ao = std::span(result.data["ao"].values).first(scene.parts[0].vertices.count);
  const double mean = std::accumulate(ao.begin(), ao.end(), 0.0) / static_cast<double>(ao.size());

  const Json three =
      Json::parse(sandbox.must(R"(node "$SOURCE/tests/readers/three.mjs" out.glb)").out)["part0"];
  for (const char* attribute : {"_ao", "color", "uv1"})
    CHECK(three[attribute][0].get<double>() == near(mean, 1e-4));

  sandbox.must(
      R"(blender -b --python-exit-code 1 -P "$SOURCE/tests/readers/blender.py" -- out.glb blender.json)");
  const Json blender = Json::parse(sandbox.read("blender.json"))["part0"];
  for (const char* attribute : {"red", "u"}) {
    // Blender keeps colours in 8 bits.
    CHECK(blender[attribute][0].get<double>() == near(std::ranges::min(ao), 0.005));
    CHECK(blender[attribute][1].get<double>() == near(std::ranges::max(ao), 0.005));
  }
}

}  // namespace vbake::test
