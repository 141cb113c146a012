#pragma once

#include "bake/settings/outputs.h"
#include "tests/bake/compare/gate.h"
#include "tests/support/baked.h"
#include "tests/support/test_device.h"

namespace vbake::test {

// A scene that a test edits, and bakes into a.h5 with --update.
class Editing : public Gate {
 public:
  struct PointLamp {
    dvec3 position;
    double candela = 1;
    double range = 100;
    double cone = 0;  // the outer angle of a spot that shines along -Z
  };

  size_t name(size_t part, const std::string& path) {
    scene.parts[part].path = path;
    return part;
  }

  size_t add_floor(double half_side = 4, int cells = 64) {
    return name(add_square(scene, dvec3(0), kY, half_side, dvec3(0.6), cells), "Floor");
  }

  size_t add_crate(const std::string& path, double x, double z, double half_size = 0.12) {
    return name(
        add_box(scene, {x, half_size, z}, dvec3(half_size), {0.7, 0.5, 0.3}, Facing::kOut, 3),
        path);
  }

  void move(size_t part, dvec3 offset) {
    const Range own = scene.parts[part].vertices;
    for (uint32_t v = own.first; v < own.end(); ++v) scene.positions[v] += offset;
  }

  Material& material_of(size_t part) { return scene.materials[scene.parts[part].material]; }

  // Returns what --json prints.
  Json run_bake(const std::string& words) const {
    Document document = gltf::parse_document(encode_glb(scene));
    Json& json = document.json;
    for (size_t i = 0; i < lamps.size(); ++i) {
      const auto& [at, candela, range, cone] = lamps[i];
      Json& light = json["extensions"]["KHR_lights_punctual"]["lights"].emplace_back(
          Json{{"type", "point"}, {"intensity", candela}, {"range", range}});
      if (cone > 0) light.update({{"type", "spot"}, {"spot", {{"outerConeAngle", cone}}}});
      json["scenes"][0]["nodes"].push_back(
          gltf::push(json["nodes"], {{"name", "Lamp" + std::to_string(i)},
                                     {"translation", {at.x, at.y, at.z}},
                                     {"extensions", {{"KHR_lights_punctual", {{"light", i}}}}}}));
    }
    if (!lamps.empty()) declare_extension(document, "KHR_lights_punctual");
    write("in.glb", gltf::write_glb(std::move(document)));
    write("in.toml", config);
    return Json::parse(
        must("vbake bake in.glb --config in.toml --json --device " + test_device() + " " + words)
            .out);
  }

  void bake_first() const { run_bake("-o a.h5"); }

  // Keeps the result from before as old.h5.
  Json update(const std::string& flags = "") const {
    must("cp a.h5 old.h5");
    return run_bake("-o a.h5 --update a.h5 " + flags);
  }

  // The fresh bake has another seed, so that nothing but the light is shared. Returns its rays.
  double check_against_fresh() const {
    const double rays = run_bake("-o fresh.h5 --seed 77")["rays"];
    diff("fresh.h5 a.h5", 0);
    if (!has(config, "refine")) CHECK(share_of_wrong_vertices("a.h5") < 0.001);
    return rays;
  }

  // Updates, and checks that the result is right, and that the one before was not.
  Json check_update() const {
    const Json json = update();
    CAPTURE(json["update"]);
    check_against_fresh();
    diff("fresh.h5 old.h5 --allow-moves", 1);
    return json["update"];
  }

  void check_partial_update(double most_share) const {
    const Json own = check_update();
    CAPTURE(own);
    CHECK(own["why_whole"].is_null());
    CHECK(own["share"] > 0);
    CHECK(own["share"] < most_share);
  }

  Scene scene;
  std::vector<PointLamp> lamps;
  std::string config;

 private:
  // `diff` lets a single vertex off lightly, so this holds each to its own noise.
  double share_of_wrong_vertices(const std::string& file) const {
    const Result fresh = read_result(*this / "fresh.h5");
    const Result own = read_result(*this / file);
    std::vector<bool> wrong(own.positions.size());
    for (const auto& [output, array] : fresh.data) {
      if (output != kAo && output != kIllumination) continue;
      const double level = rmse(array.values, std::vector<float>(array.values.size()));
      for (size_t i = 0; i < array.values.size(); ++i) {
        const size_t v = i / array.width();
        const double noise =
            std::hypot(fresh.noise.at(output).vertices[v], own.noise.at(output).vertices[v]);
        if (std::abs(own.data.at(output).values[i] - array.values[i]) >
            0.03 * std::max<double>(array.values[i], level) + 6 * noise)
          wrong[v] = true;
      }
    }
    return static_cast<double>(std::ranges::count(wrong, true)) / static_cast<double>(wrong.size());
  }
};

}  // namespace vbake::test
