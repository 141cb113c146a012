#include <random>

#include "bake/compare/compare.h"
#include "commands/library/bake.h"
#include "io/sanitizers.h"
#include "tests/fuzz/parsers.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

void list_places(const Json& value, const Json::json_pointer& place,
                 std::vector<Json::json_pointer>& places) {
  if (!place.empty()) places.push_back(place);
  if (!value.is_structured()) return;
  for (const auto& member : value.items())
    list_places(member.value(), place / member.key(), places);
}

}  // namespace

TEST_CASE_METHOD(Sandbox, "an input with a few bytes changed is read or refused") {
  const std::string_view parser = GENERATE(from_range(kParsers));
  const Bytes seed = make_seed(parser, *this / "");
  REQUIRE(parse_as(parser, seed, *this / ""));
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    Bytes input = seed;
    for (int change = 0; change <= round % 3; ++change)
      input[random() % input.size()] ^= static_cast<uint8_t>(1 << random() % 8);
    if (round % 10 == 0) input.resize(random() % input.size());
    CAPTURE(parser, round);
    refused += parse_as(parser, input, *this / "") ? 0 : 1;
  }
  CHECK(refused >= 20);
}

TEST_CASE_METHOD(Sandbox, "JSON with any one value replaced or removed is read or refused") {
  const std::string_view parser =
      GENERATE(as<std::string_view>(), "gltf", "views", "digest", "bench");
  const Json seed = Json::parse(make_seed(parser, *this / ""));
  const Json oddities = Json::parse(R"([null, -1, 0, 3, 1e8, 1e300, "", [], {}, [[0]], true])");
  std::vector<Json::json_pointer> places;
  list_places(seed, Json::json_pointer(), places);
  size_t refused = 0;
  for (const Json::json_pointer& place : places) {
    for (size_t odd = 0; odd <= oddities.size(); ++odd) {
      const Json change =
          odd < oddities.size()
              ? Json{{"op", "replace"}, {"path", place.to_string()}, {"value", oddities[odd]}}
              : Json{{"op", "remove"}, {"path", place.to_string()}};
      CAPTURE(parser, change);
      refused += parse_as(parser, as_bytes(seed.patch(Json::array({change})).dump()), *this / "")
                     ? 0U
                     : 1U;
    }
  }
  CHECK(refused > places.size());
}

TEST_CASE_METHOD(Sandbox, "a glTF value of the wrong type is refused by the name of its key") {
  const Json seed = Json::parse(make_seed("gltf", *this / ""));
  std::vector<Json::json_pointer> places;
  list_places(seed, Json::json_pointer(), places);
  LoadOptions options;
  options.state.time = 0.5;
  size_t refused = 0;
  for (Json::json_pointer place : places) {
    Json changed = seed;
    changed[place] = seed[place].is_string() ? Json(7) : Json("text");
    while (seed[place.parent_pointer()].is_array()) place.pop_back();
    try {
      load_asset(write("a.gltf", changed.dump()), options);
    } catch (const BadInput& problem) {
      CAPTURE(place.to_string(), problem.what());
      CHECK(has(problem.what(), place.back()));
      ++refused;
    }
  }
  CHECK(refused > places.size() / 2);
}

TEST_CASE_METHOD(Sandbox, "a glTF that cannot be read is refused by its cause") {
  Document document = make_square_document();
  Json& json = document.json;
  std::string cause;
  SECTION("version 1") {
    json = GENERATE(Json::parse(R"({"asset": {"version": "1.0"}})"),
                    Json::parse(R"({"asset": {"version": 1}})"), Json::parse(R"({"meshes": {}})"));
    cause = "it is glTF 1";
  }
  SECTION("a buffer of 5 GiB") {
    must("truncate -s 5G big.bin");
    json["buffers"][0] = {{"uri", "big.bin"}, {"byteLength", GENERATE(size_t{5} << 30, size_t{9})}};
    cause = "5.0 GiB";
  }
  SECTION("a NUL in a file's name") {
    json["buffers"][0]["uri"] = GENERATE(std::string("a\0.bin", 6), std::string("a%00.bin"));
    cause = "NUL";
  }
  write("a.gltf", json.dump());
  check_refused("vbake bake a.gltf -o out.h5", {cause});
}

TEST_CASE("a huge picture and a name with a NUL in it each get a note") {
  Document document = make_square_document();
  Bytes png = encode_png(white_texel());
  png[17] = png[21] = 1;  // the second of the four bytes of each side
  document.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
      add_texture(document, png);
  document.json["nodes"][0]["name"] = std::string("wheel\0\0", 7);
  const Scene scene = load(document).scene;
  CHECK(has(scene.notes.at(0), "65537 x 65537 is past the limit"));
  CHECK(has(scene.notes.at(1), "NUL"));
  CHECK(scene.parts[0].path == "wheel");
}

// The memory limit proves that the claimed size is never allocated. It is far too low for ASan.
#ifndef VBAKE_SANITIZED
TEST_CASE_METHOD(Sandbox, "a small file that claims a huge size is refused with little memory") {
  Document document = make_square_document();
  Json& json = document.json;
  const Json zeros = {{"componentType", 5126}, {"type", "VEC3"}, {"count", 150'000'000}};
  std::string cause = "limit";
  SECTION("of zeros") { json["accessors"][1] = zeros; }
  SECTION("of instances") {
    json["nodes"][0]["extensions"][gltf::kInstancing]["attributes"]["SCALE"] =
        gltf::push(json["accessors"], zeros);
  }
  SECTION("by repeating a mesh") {
    json["meshes"][0]["primitives"] = Json::array_t(3000, json["meshes"][0]["primitives"][0]);
    for (int n = 1; n < 3000; ++n)
      json["scenes"][0]["nodes"].push_back(gltf::push(json["nodes"], {{"mesh", 0}}));
  }
  SECTION("by repeating a name") {
    json["nodes"][0]["name"] = std::string(200'000, 'x');
    for (int n = 1; n < 30000; ++n)
      json["nodes"][0]["children"].push_back(json["nodes"].size()),
          json["nodes"].push_back(Json::object());
  }
  SECTION("by nesting") {
    json["extras"] = Json::parse(std::string(300, '[') + std::string(300, ']'));
    cause = "nested";
  }
  write("in.glb", gltf::write_glb(document));
  check_refused("ulimit -d 500000; vbake bake in.glb -o out.h5 --threads 1", {"in.glb", cause});
}
#endif

TEST_CASE("a result and a digest of format version 1 keep opening") {
  const Path data = Path(VBAKE_SOURCE_DIR) / "data";
  const Baseline stored = load_baseline(data / "overhang-v1.h5");
  const Result& result = stored.result.value();
  CHECK(result.data.size() == 12);
  CHECK(restore_asset(result).asset.scene.positions ==
        load_asset(data / "overhang.gltf").scene.positions);
  CHECK(result.positions == load_asset(data / "overhang.gltf").scene.positions);
  const Comparison against_digest =
      compare(load_baseline(data / "overhang-v1.digest.json"), stored, {});
  CHECK(against_digest.identical);
  CHECK(!against_digest.changed());
  Sandbox().must(R"(old="$SOURCE/data/overhang-v1.h5"
      vbake bake "$SOURCE/data/overhang.gltf" -o new.h5 --sun 1,2,3 --samples 1024 --seed 1 &&
      vbake diff "$old" new.h5 --outputs ao,bent_normal,occlusion_sh,transfer_sh,illumination &&
      vbake export "$old" -o a.glb && vbake relight "$old" --sky 1 -o a.h5 && vbake report "$old" -o a.html)");
}

TEST_CASE("the library refuses bad meshes and can be cancelled") {
  const std::vector<float> positions{0, 0, 0, 0, 0, 1, 1, 0, 0};
  const std::vector<uint32_t> indices{0, 1, 2, 0, 1, 3};
  const library::Mesh sound{positions, {}, std::span(indices).first(3)};
  CHECK(library::bake({&sound, 1}, {.outputs = {"ao"}}).at("ao").shape == std::vector<size_t>{3});
  CHECK_THROWS_AS(library::bake(std::vector<library::Mesh>{{positions, {}, indices}}),
                  std::invalid_argument);
  CHECK_THROWS_AS(library::bake(std::vector<library::Mesh>()), std::invalid_argument);
  CHECK_THROWS_AS(library::bake({&sound, 1}, {.fit = "best"}), std::invalid_argument);
  CHECK_THROWS_AS(
      library::bake({&sound, 1}, {.progress = [](const std::string&, double) { return false; }}),
      library::Cancelled);
}

TEST_CASE_METHOD(Sandbox, "bash completes subcommands and flags and their choices") {
  const auto complete = [&](const std::string& words) {
    return must(
               R"(bash -c '. "$0/scripts/package/completion.bash"; COMP_WORDS=(vbake )" + words +
               R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _vbake vbake; echo ${COMPREPLY[@]}' "$SOURCE")")
        .out;
  };
  CHECK(complete("re") == "relight render report\n");
  CHECK(complete("bake car.glb --no-g") == "--no-ground\n");
  CHECK(complete("bake --fit \"\"") == "point area surface\n");
  CHECK(has(must("vbake --version").out, "Embree"));
}

}  // namespace vbake::test
