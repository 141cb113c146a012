#include "tests/support/baked.h"
#include "tests/support/gltf_files.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

Scene load_in(const Document& document, const AssetState& state) {
  const Asset asset = load(document);
  return reload_asset(asset.glb, state).scene;
}

}  // namespace

TEST_CASE("a pose turns a node and its children about a pivot in world space") {
  Document document = make_square_document();
  document.json["nodes"].push_back(
      {{"name", "part_door"}, {"children", {0}}, {"translation", {5, 0, 0}}});
  document.json["scenes"][0]["nodes"] = {1};
  AssetState state;
  state.poses.push_back({"part*", kY, 90, {}, 2.0 * kY});
  check_near(load_in(document, state).positions[2], {5, 2, -1}, 1e-12);
  state.poses[0].pivot = dvec3(0);
  check_near(load_in(document, state).positions[2], {0, 2, -6}, 1e-12);
}

TEST_CASE("an animation poses the asset at a time") {
  Document document = make_square_document();
  const auto animate = [&](const char* path, const char* interpolation,
                           const std::vector<float>& values, size_t width) {
    const Json sampler = {{"input", add_floats(document, {1, 3}, 1)},
                          {"output", add_floats(document, values, width)},
                          {"interpolation", interpolation}};
    document.json["animations"].push_back(
        {{"name", interpolation},
         {"samplers", {sampler}},
         {"channels", {{{"sampler", 0}, {"target", {{"node", 0}, {"path", path}}}}}}});
  };
  const auto corner_at = [&](const char* animation, double time) {
    return load_in(document, {"", "", animation, time, {}}).positions[2];
  };
  animate("rotation", "LINEAR", {0, 0, 0, 1, 0, 0, std::sqrt(0.5F), std::sqrt(0.5F)}, 4);
  animate("scale", "STEP", {2, 2, 2, 3, 3, 3}, 3);
  animate("translation", "CUBICSPLINE", {0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 8, 0, 0, 0, 0}, 3);
  check_near(corner_at("LINEAR", 1.5), {std::cos(M_PI / 8), std::sin(M_PI / 8), 0}, 1e-6);
  check_near(corner_at("0", 99), kY, 1e-6);
  check_near(corner_at("STEP", 2.9), 2.0 * kX, 1e-6);
  // Times are floats in the file, so one that rounds to a key is at that key.
  check_near(corner_at("STEP", 3 - 1e-9), 3.0 * kX, 1e-6);
  // Halfway, the tangent counts for an eighth of the span of 2.
  check_near(corner_at("CUBICSPLINE", 2), {1, 4, 1}, 1e-6);
  check_near(corner_at("", 3), 11.0 * kY, 1e-6);
  CHECK_THROWS_AS(corner_at("doors", 0), BadInput);
}

TEST_CASE("a scene and a material variant are chosen by name and kept for export") {
  Document document = make_square_document();
  document.json["nodes"].push_back({{"name", "spare"}, {"mesh", 0}, {"translation", {0, 1, 0}}});
  document.json["scenes"].push_back({{"name", "both"}, {"nodes", {0, 1}}});
  document.json["materials"].push_back({{"name", "red"}});
  document.json["extensions"]["KHR_materials_variants"]["variants"] = {{{"name", "plain"}},
                                                                       {{"name", "sport"}}};
  first_primitive(document)["extensions"]["KHR_materials_variants"]["mappings"] = {
      {{"material", 1}, {"variants", {1}}}};
  declare_extension(document, "KHR_materials_variants");
  const Sandbox sandbox;
  sandbox.write("in.glb", gltf::write_glb(document));
  sandbox.write("a.toml",
                "[[pose]]\npath = 'spare'\ndegrees = 30\naxis = [1, 0, 0]\npivot = [0, 1, 0]");
  sandbox.must(
      "vbake bake in.glb --scene both --variant sport --config a.toml -o out.h5 -o a.glb && vbake "
      "export out.h5 -o b.glb && cmp a.glb b.glb");
  const Json info = Json::parse(sandbox.must("vbake info out.h5 --parts --json").out);
  CHECK(info["parts"] == 2);
  CHECK(info["part_list"][1]["material"] == "red");
  CHECK(gltf::parse_document(read_file(sandbox / "b.glb")).json["nodes"][1]["translation"] ==
        Json{0, 1, 0});
  sandbox.check_refused("vbake bake in.glb --variant gt -o out.h5", {"gt", "plain", "sport"});
}

}  // namespace vbake::test
