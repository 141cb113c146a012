#include <glm/gtc/type_ptr.hpp>

#include <fmt/core.h>

#include "io/refinement.h"
#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

// Bakes `document` to a GLB, checks that with the Khronos validator, and returns it.
Document bake_to_glb(const Document& document, const std::string& flags = "") {
  const Sandbox sandbox;
  sandbox.write("in.glb", gltf::write_glb(document));
  sandbox.must("vbake bake in.glb -o out.glb " + flags);
  sandbox.check_valid_gltf("out.glb");
  return gltf::parse_document(read_file(sandbox / "out.glb"));
}

}  // namespace

TEST_CASE("each use of a shared mesh gets its own values") {
  Document document = make_square_document();
  document.json["materials"][0]["doubleSided"] = false;
  size_t lower = 0;
  SECTION("by nodes") {
    document.json["nodes"].push_back({{"mesh", 0}, {"translation", {0, 0.01, 0}}});
    document.json["scenes"][0]["nodes"].push_back(1);
  }
  SECTION("by GPU instances") {
    const size_t places = add_floats(document, {0, 0, 0, 0, 0.01F, 0}, 3);
    document.json["nodes"][0]["extensions"][gltf::kInstancing]["attributes"]["TRANSLATION"] =
        places;
    declare_extension(document, gltf::kInstancing, true);
    lower = 1;
  }
  const Document baked = bake_to_glb(document);
  // What shows of the lower square is the rim of a slit, whose ao as seen is 1 - pi / 4.
  CHECK(std::ranges::max(read_attribute(baked, lower, "_AO", 1)) == near(1 - M_PI / 4, 0.04));
  CHECK(std::ranges::min(read_attribute(baked, lower + 1, "_AO", 1)) == near(1, 1e-5));
  CHECK(load(baked).scene.positions == load(document).scene.positions);
}

TEST_CASE("vectors and SH are written in the part's own space") {
  Document document = make_square_document();
  document.json["nodes"][0]["rotation"] = {0.1, 0.7, -0.5, 0.5};
  document.json["nodes"][0]["scale"] = {GENERATE(1, -3), 2, 0.5};
  const Document baked = bake_to_glb(document, "--export-transfer");
  CHECK(baked.json["asset"]["extras"]["vbake"]["space"] == "local");
  check_near(glm::make_vec3(read_attribute(baked, 0, "_BENT_NORMAL", 3).data()), kY, 1e-4);
  const std::array<double, 3> lobe{1, 2.0 / 3, 0.25};
  for (size_t k = 0; k < 9; ++k) {
    const double expected = lobe.at(static_cast<size_t>(std::sqrt(k))) * reference_sh(k, kY);
    const std::string occlusion = "_OCCLUSION_SH_" + std::to_string(k / 4);
    const std::string transfer = "_TRANSFER_SH_" + std::to_string(k);
    CHECK(read_attribute(baked, 0, occlusion.c_str(), 4)[k % 4] == near(expected, 1e-4));
    CHECK(read_attribute(baked, 0, transfer.c_str(), 3)[1] == near(expected, 1e-4));
  }
}

TEST_CASE("new vertices carry every attribute and still animate") {
  Document document = make_square_document();
  Json& json = document.json;
  const auto bytes = [&](const Bytes& values, bool normalized) {
    return add_accessor(
        document, values,
        {{"componentType", 5121}, {"type", "VEC4"}, {"count", 4}, {"normalized", normalized}});
  };
  const std::vector<float> positions = read_attribute(document, 0, "POSITION", 3);
  std::vector<float> uvs;
  std::vector<float> lifts;
  std::vector<float> tangents;
  for (size_t v = 0; v < 4; ++v) {
    const float x = positions[3 * v];
    uvs.insert(uvs.end(), {x, positions[3 * v + 2]});
    lifts.insert(lifts.end(), {0, x, 0});
    tangents.insert(tangents.end(), {1 - x, 0, x, -1});
  }
  // Each corner follows two joints of its own, so that a new vertex has too many.
  first_primitive(document)["attributes"].update(
      {{"TEXCOORD_0", add_floats(document, uvs, 2)},
       {"TANGENT", add_floats(document, tangents, 4)},
       {"COLOR_0", bytes(Bytes(16, 51), true)},
       {"JOINTS_0", bytes({0, 1, 0, 0, 2, 3, 0, 0, 4, 5, 0, 0, 6, 7, 0, 0}, false)},
       {"WEIGHTS_0", bytes({200, 55, 0, 0, 99, 156, 0, 0, 7, 248, 0, 0, 128, 127, 0, 0}, true)},
       {"_LABEL", bytes({1, 1, 1, 1, 9, 9, 9, 9, 9, 9, 9, 9, 1, 1, 1, 1}, false)},
       {"_WEAR", add_floats(document, lifts, 3)}});
  first_primitive(document)["targets"] = {{{"POSITION", document.add_position_accessor(lifts)}}};
  const size_t root = gltf::push(json["nodes"], Json::object());
  json["scenes"][0]["nodes"].push_back(root);
  for (int joint = 0; joint < 8; ++joint) {
    const size_t node = gltf::push(json["nodes"], Json::object());
    json["nodes"][root]["children"].push_back(node);
    json["skins"][0]["joints"].push_back(node);
  }
  json["nodes"][0]["skin"] = 0;
  const size_t times = add_floats(document, {0, 1}, 1);
  json["accessors"][times].update({{"min", {0}}, {"max", {1}}});
  json["animations"] = Json::parse(fmt::format(R"([{{
      "samplers": [{{"input": {0}, "output": {3}}}, {{"input": {0}, "output": {1}}}],
      "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "weights"}}}},
                   {{"sampler": 1, "target": {{"node": {2}, "path": "translation"}}}}]}}])",
                                               times, add_floats(document, {0, 0, 0, 0, 2, 0}, 3),
                                               root, add_floats(document, {0, 1}, 1)));

  Asset asset = load(document);
  const glm::uvec3 t = asset.scene.triangles[0];
  apply_refinement({{{4, 0, t, {0.2, 0.3, 0.5}}},
                    {{t.x, t.y, 4}, {t.y, t.z, 4}, {t.z, t.x, 4}, asset.scene.triangles[1]}},
                   asset.scene);
  const Sandbox sandbox;
  const Bytes glb = add_attributes(asset, {{}, "{}"});
  sandbox.write("out.glb", glb);
  sandbox.check_valid_gltf("out.glb");
  const Document refined = gltf::parse_document(glb);
  const auto last = [&](const char* name, size_t width, size_t component) {
    return read_attribute(refined, 0, name, width).at(4 * width + component);
  };
  const dvec3 p = asset.scene.positions[4];
  CHECK(last("TEXCOORD_0", 2, 0) == near(p.x, 1e-6));
  CHECK(last("TEXCOORD_0", 2, 1) == near(p.z, 1e-6));
  CHECK(last("TANGENT", 4, 2) == near(p.x / std::hypot(p.x, 1 - p.x), 1e-6));
  CHECK(last("TANGENT", 4, 3) == -1);
  CHECK(last("COLOR_0", 4, 1) == near(0.2, 1e-6));
  CHECK(last("_WEAR", 3, 1) == near(p.x, 1e-6));
  CHECK(last("_LABEL", 4, 0) == read_attribute(document, 0, "_LABEL", 4)[size_t{4} * t.z]);
  CHECK(std::floor(last("JOINTS_0", 4, 0) / 2) == static_cast<float>(t.z));
  check_near(reload_asset(glb, {"", "", "", 1, {}}).scene.positions.at(4), p + (2 + p.x) * kY,
             1e-6);
}

TEST_CASE("a refined copy of a quantised mesh gets geometry of its own") {
  Document document = make_square_document();
  Bytes stored;
  for (const float value : read_attribute(document, 0, "POSITION", 3)) {
    stored.push_back(static_cast<uint8_t>(value));
    if (stored.size() % 4 == 3) stored.push_back(0);
  }
  first_primitive(document)["attributes"]["POSITION"] = add_accessor(document, stored,
                                                                     {{"componentType", 5121},
                                                                      {"type", "VEC3"},
                                                                      {"count", 4},
                                                                      {"min", {0, 0, 0}},
                                                                      {"max", {1, 0, 1}}});
  document.json["bufferViews"].back()["byteStride"] = 4;
  declare_extension(document, "KHR_mesh_quantization", true);
  SECTION("of a mirrored node") {
    document.json["nodes"].push_back({{"mesh", 0}, {"scale", {-2, 1, 1}}});
    document.json["scenes"][0]["nodes"].push_back(1);
  }
  SECTION("of a GPU instance") {
    const size_t places = add_floats(document, {0, 0, 0, 3, 0, 0}, 3);
    document.json["nodes"][0]["extensions"][gltf::kInstancing]["attributes"]["TRANSLATION"] =
        places;
    declare_extension(document, gltf::kInstancing, true);
  }
  Asset asset = load(document);
  std::vector<glm::uvec3> triangles = asset.scene.triangles;
  const glm::uvec3 t = triangles.back();
  triangles.back().z = 8;
  triangles.insert(triangles.end(), {{t.y, t.z, 8}, {t.z, t.x, 8}});
  apply_refinement({{{8, 3, t, {0.25, 0.25, 0.5}}}, triangles}, asset.scene);
  const Sandbox sandbox;
  const Scene exported =
      load_asset(sandbox.write("out.glb", add_attributes(asset, {{}, "{}"}))).scene;
  sandbox.check_valid_gltf("out.glb");
  CHECK(exported.positions == asset.scene.positions);
  CHECK(exported.triangles == triangles);
}

TEST_CASE("what vbake does not understand survives") {
  Document document = make_square_document();
  declare_extension(document, "ACME_paint");
  document.json["materials"][0]["extensions"]["ACME_paint"] = {{"flakes", {1, 2, 3}}};
  document.json["nodes"][0]["extras"] = {{"note", "naïve"}};
  document.json["asset"]["extras"] = {{"author", "a studio"}};
  const Document baked = bake_to_glb(document);
  for (const char* key : {"materials", "nodes", "scenes", "extensionsUsed"})
    CHECK(baked.json[key] == document.json[key]);
  CHECK(baked.json["asset"]["extras"]["author"] == "a studio");
}

TEST_CASE("baking a baked file replaces its attributes") {
  Document baked = bake_to_glb(bake_to_glb(make_square_document(), "--bands 5"), "--outputs ao");
  CHECK(first_primitive(baked)["attributes"].size() == 3);
  CHECK(read_attribute(baked, 0, "_AO", 1)[0] == near(1, 1e-5));
}

}  // namespace vbake::test
