#include "bake/scene/engine_names.h"

#include "bake/scene/kernel_scene.h"
#include "tests/support/baked.h"

namespace vbake::test {

TEST_CASE("levels of detail are read from the names of nodes, their ancestors and meshes") {
  const std::vector<std::tuple<std::string, std::string, uint32_t>> parts{
      {"Rock_LOD0", "", 0b1},
      {"Rock_lod1:1", "", 0b110},
      {"Rock_LOD3.001", "", kAllLevels & ~0b111U},
      {"Tree/LOD1/leaves", "", 0b11},
      {"Tree/LOD2/leaves", "", kAllLevels & ~0b11U},
      {"#0", "Bush_LOD0", 0b1},
      {"#1", "Bush_LOD1", kAllLevels - 1},
      {"LOD0/Hut_LOD0", "", 0b1},
      {"LOD1/Hut_LOD1", "", kAllLevels - 1},
      {"High/Log_LOD0", "", 0b1},
      {"Low/Log_LOD1", "", kAllLevels - 1},
      {"Alone_LOD2", "", kAllLevels},
      {"Melod1", "", kAllLevels},
      {"Melod2", "", kAllLevels},
      {"Rock_LOD99", "", kAllLevels}};
  Scene scene;
  for (const auto& [path, mesh, levels] : parts) {
    scene.parts.emplace_back().path = path;
    scene.parts.back().mesh = mesh;
  }
  const std::vector<uint32_t> found = find_levels_by_name(scene);
  for (size_t p = 0; p < parts.size(); ++p) {
    CAPTURE(scene.parts[p].path);
    CHECK(found[p] == std::get<2>(parts[p]));
  }
}

TEST_CASE("collision shapes are known by Unreal's prefixes and Godot's suffixes") {
  const auto is_shape = [](const char* path) {
    Part part;
    part.path = path;
    return is_named_as_collision_shape(part);
  };
  for (const char* path :
       {"UCX_Barrel_01", "Barrel/UBX_Barrel", "UCX_Rock/hull", "USP_a", "UCP_a", "Wall-colonly",
        "Wall_ConvColOnly:1", "Wall$colonly.002", "Floor-navmesh"})
    CHECK(is_shape(path));
  for (const char* path : {"Wall-col", "Wall-convcol", "UCXBarrel", "My_UCX_Barrel", "colonly"})
    CHECK(!is_shape(path));
}

TEST_CASE("levels and collision shapes shade nothing unless a rule says so") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(0.9), dvec3(0.5), Facing::kOut);
  add_box(scene, dvec3(0), dvec3(1), dvec3(0.5), Facing::kOut);
  Rule rule = rule_for("*");
  std::string words;
  SECTION("levels") {
    scene.parts[0].path = "Rock_LOD1";
    scene.parts[1].path = "Rock_LOD0";
    rule.lods = {0};
    words = "levels of detail";
  }
  SECTION("a collision shape") {
    scene.parts[1].path = "UCX_Rock";
    rule.casts = true;
    words = "collision shapes";
    CHECK(prepare_scene(scene, {}).space.lowest == -0.9);
  }
  Settings settings;
  const Baked named(scene, settings);
  CHECK(named.least("ao", 0) == near(1, 1e-4));
  CHECK(has(named.note_with(words), scene.parts[1].path));
  settings.rules = {rule};
  const Baked ruled(scene, settings);
  CHECK(ruled.most("ao", 0) == 0);
  CHECK(ruled.note_with(words).empty());
}

}  // namespace vbake::test
