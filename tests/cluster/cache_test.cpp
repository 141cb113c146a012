#include <cstring>

#include "bake/version.h"
#include "tests/support/farm.h"
#include "tests/support/pictures.h"

namespace vbake::test {
namespace {

// The still life, with a texture on its floor and an animation that is not played.
Document make_textured_document(uint8_t texel = 200, float travel = 1) {
  Document document = gltf::parse_document(encode_glb(make_still_life()));
  Json& json = document.json;
  const size_t vertices = make_still_life().parts[0].vertices.count;
  first_primitive(document)["attributes"]["TEXCOORD_0"] =
      add_floats(document, std::vector<float>(2 * vertices, 0.5F), 2);
  json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
      add_texture(document, encode_png(make_picture(1, 1, {texel, 200, 200, 255})));
  const Json sampler = {{"input", add_floats(document, {0, 1}, 1)},
                        {"output", add_floats(document, {0, 0, 0, travel, 0, 0}, 3)}};
  json["animations"][0] = {
      {"samplers", Json::array({sampler})},
      {"channels",
       Json::parse(R"([{"sampler": 0, "target": {"node": 1, "path": "translation"}}])")}};
  return document;
}

class WithCache : public Sandbox {
 public:
  WithCache() { bake(make_textured_document(), ""); }

  Json bake(const Document& document, const std::string& flags) const {
    write("in.glb", gltf::write_glb(document));
    return Json::parse(
        must("vbake bake in.glb -o out.h5 -o out.glb --work work --json --samples 8 " + flags).out);
  }

  Json gc(const std::string& flags) const {
    return Json::parse(must("vbake gc work --json " + flags).out);
  }
};

}  // namespace

TEST_CASE_METHOD(WithCache, "an edit that changes no light traces no ray and reaches the output") {
  Document edited = make_textured_document(200, 7);
  edited.json["nodes"][1]["name"] = "renamed";
  edited.json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = 0.125;
  const Json report = bake(edited, "");
  CHECK(report["rays"] == 0);
  CHECK(report["tasks_run"] == 0);
  CHECK(report["explain"].empty());

  CHECK(read_result(*this / "out.h5").parts[1].path == "renamed");
  const Document out = gltf::parse_document(read_file(*this / "out.glb"));
  CHECK(out.json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] == 0.125);
  LoadOptions played;
  played.state.time = 1;
  CHECK(load_asset(*this / "out.glb", played).scene.parts[1].world[3].x == 7);
}

TEST_CASE_METHOD(WithCache, "an edit that changes the light gives no stale hit and is explained") {
  Document edited = make_textured_document();
  std::string flags;
  std::string cause;
  SECTION("one vertex") {
    const Json& accessor =
        edited.element("accessors", first_primitive(edited)["attributes"]["POSITION"]);
    const size_t start =
        edited.element("bufferViews", accessor["bufferView"]).value("byteOffset", 0U);
    const float lifted = 0.01F;
    std::memcpy(&edited.binary[start + (3 * 12 + 1) * sizeof(float)], &lifted, sizeof lifted);
    cause = "changed: the geometry";
  }
  SECTION("one texel") {
    edited = make_textured_document(199);
    cause = "changed: a texture";
  }
  SECTION("a rule") {
    write("rule.toml", "[[rule]]\npath = 'part1'\nalbedo = 0.1\n");
    flags = "--config rule.toml";
    cause = "changed: a material or a rule";
  }
  SECTION("a setting") {
    flags = "--samples 9";
    cause = "changed: --samples (8 to 9)";
  }
  const VertexData before = read_result(*this / "out.h5").data;
  const Json report = bake(edited, flags);
  CHECK(report["rays"] > 0);
  for (const Json& reason : report["explain"]) CHECK(reason["cause"] == cause);
  CHECK(report["explain"].size() >= 5);
  must("vbake bake in.glb -o fresh.h5 --samples 8 " + flags);
  CHECK(same_bits(read_result(*this / "out.h5").data, read_result(*this / "fresh.h5").data));
  CHECK(!same_bits(read_result(*this / "out.h5").data, before));
}

TEST_CASE_METHOD(WithCache, "explain tells a lost file from a change") {
  const std::string again = "vbake bake in.glb -o out.h5 --work work --samples 8 --quiet --explain";
  CHECK(has(must(again).err, "no pass has to run"));
  CHECK(must("rm work/*/consolidate-*; " + again).err ==
        "consolidate (1 task): nothing changed, but files were missing or damaged\n");
  CHECK(must(again + " --sky 2").err == "consolidate (1 task): changed: the sky\n");
}

TEST_CASE("every pass's key has the version of the method") {
  BakeJob job;
  job.constants.bounces = 2;
  for (const Pass pass : job.passes()) {
    CacheKey key = job.key_of(pass);
    CHECK(job.file_of(pass).parent_path() == key.hex());
    CHECK(key.entries().at("vbake's method") == method_version());
    key.set("vbake's method", "another");
    CHECK(job.file_of(pass).parent_path() != key.hex());
  }
}

TEST_CASE_METHOD(WithCache, "gc holds a folder to a size by removing passes before results") {
  write("work/0123456789abcdef0123456789abcdef/notes.txt", "of another tool");
  const uint64_t whole = gc("--max-size 1T")["bytes_kept"];
  CHECK(gc("--max-size 0 --dry-run")["bytes_removed"] == whole);
  CHECK(gc("--max-size " + std::to_string(whole / 3))["bytes_kept"] <= whole / 3);
  CHECK(!files("work").contains("trace-0000-of-0001.h5"));
  CHECK(bake(make_textured_document(), "")["tasks_run"] == 0);
  gc("--max-size 0");
  CHECK(files("work") == std::set<std::string>{"notes.txt"});
  check_refused("vbake gc work", {"--max-size"});
  check_refused("vbake gc work --max-age 5", {"12h"});
  check_refused("vbake gc work --max-size 1,5G", {"1,5G"});
  check_refused("vbake gc . --max-size 0", {"not a work folder"});
}

TEST_CASE_METHOD(WithCache, "gc counts age from the last use") {
  bake(make_textured_document(), "--seed 1");
  must("touch -d '3 days ago' work/* work/jobs/*");
  bake(make_textured_document(), "");
  CHECK(gc("--max-age 4d")["folders_removed"] == 0);
  gc("--max-age 2d");
  CHECK(bake(make_textured_document(), "")["tasks_run"] == 0);
  CHECK(bake(make_textured_document(), "--seed 1")["tasks_reused"] == 0);
}

TEST_CASE_METHOD(Farm, "gc leaves a planned job alone until it is done") {
  must("vbake plan car.glb -o out.h5 --work work --plan build.ninja" + kFlags + "&& ninja trace");
  CHECK(json("vbake gc work --max-size 0 --max-age 0s --json")["bytes_in_use"] > 0);
  CHECK(!has(must("ninja").out, "trace"));
  check_undisturbed("out.h5");
  CHECK(json("vbake gc work --max-size 0 --json")["bytes_kept"] == 0);
}

TEST_CASE_METHOD(Farm, "gc leaves a running bake alone") {
  write_worker("vbake gc work --max-size 0");
  CHECK(bake("-o out.h5 --work work --executor local --worker ./worker")["retries"] == 0);
  check_undisturbed("out.h5");
}

}  // namespace vbake::test
