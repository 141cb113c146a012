#include <glm/gtc/type_ptr.hpp>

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
