#include <stb_image_write.h>
#include <tinyexr.h>

#include <glm/geometric.hpp>

#include "bake/result/result_file.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

Settings at_night(std::optional<uint32_t> samples = {}) {
  Settings settings = samples ? with_samples(*samples) : Settings();
  settings.sky = dvec3(0);
  return settings;
}

// A probe at the origin, facing up, and a lamp on a node.
Scene with_lamp(const Json& lamp, Json node) {
  Scene probe;
  add_probe(probe, dvec3(0), kY);
  Document document = gltf::parse_document(encode_glb(probe));
  document.json["extensions"]["KHR_lights_punctual"]["lights"] = {lamp};
  node["extensions"]["KHR_lights_punctual"]["light"] = 0;
  node["name"] = "lamp";
  document.json["scenes"][0]["nodes"].push_back(gltf::push(document.json["nodes"], node));
  return load(document).scene;
}

}  // namespace

TEST_CASE("a sky picture has +Y at the top and +X in the middle and turns anticlockwise") {
  // A radiance of 1 + d from direction d gives an illumination of 1 + 2n/3 at normal n.
  const HdrImage sky = make_sky(64, [](dvec3 d) { return 1.0 + d; });
  const Sandbox sandbox;
  const std::string name = GENERATE(as<std::string>(), "SKY.HDR", "sky é.exr");
  if (name == "SKY.HDR") {
    stbi_write_hdr((sandbox / name).c_str(), sky.width, sky.height, 3, sky.rgb.data());
  } else {
    SaveEXR(sky.rgb.data(), sky.width, sky.height, 3, 0, (sandbox / name).c_str(), nullptr);
  }
  const dvec3 normal(0.48, 0.6, 0.64);
  Scene scene;
  add_probe(scene, dvec3(0), normal);
  sandbox.write("in.glb", encode_glb(scene));
  const auto light = [&](const std::string& flags) {
    sandbox.must("vbake bake in.glb -o out.h5 --sky '" + name + "' " + flags);
    return dvec3(from_kernel(read_result(sandbox / "out.h5").data["illumination"].values.data()));
  };
  // The 8 bits of an .hdr are rounded down.
  check_near(light(""), 1.0 + normal * (2.0 / 3), 0.01);
  check_near(light("--sky-rotation 90 --sky-intensity 0.5"),
             0.5 + dvec3(-normal.z, normal.y, normal.x) / 3.0, 0.005);

  sandbox.must("truncate -s 1000 '" + name + "'");
  sandbox.check_refused("vbake bake in.glb -o out.h5 --sky '" + name + "'", {name});
}

TEST_CASE("a sun of three pixels gives smooth light and the right total") {
  HdrImage sky = make_sky(1024, [](dvec3) { return dvec3(0.2); });
  constexpr size_t kRow = 170;
  for (size_t i = 0; i < 9; ++i) sky.rgb[3 * (kRow * 1024 + 300) + i] += 50000;
  const double down = M_PI * (kRow + 0.5) / 512;
  const double sun =
      3 * 50000 * std::sin(down) * (M_PI / 512) * (2 * M_PI / 1024) * std::cos(down) / M_PI;
  Scene scene;
  add_square(scene, dvec3(0), kY, 1, dvec3(0.5), 10);
  const size_t below = add_probe(scene, 0.5 * kY, -kY);
  const Baked baked(scene, with_sky({}, sky));
  CHECK(baked.least("illumination", 0) == near(0.2 + sun, 0.01));
  CHECK(baked.most("illumination", 0) == near(0.2 + sun, 0.01));
  const double floor = square_form_factor(1, 0.5);
  CHECK(Baked(scene, with_sky(with_samples(2048), sky)).mean("illumination", below) ==
        near(floor * 0.5 * (0.2 + sun) + (1 - floor) * 0.2, 0.005));
}

TEST_CASE("transfer dotted with a sky within the bands is its illumination") {
  const auto radiance = [](dvec3 d) {
    return dvec3(1 + reference_sh(1, d) - 0.5 * reference_sh(7, d));
  };
  const Scene scene = make_still_life();
  const Baked baked(scene, with_sky(with_samples(256), make_sky(256, radiance)));
  std::vector<float> dotted;
  for (size_t v = 0; v < scene.positions.size(); ++v) {
    const auto t = baked.at("transfer_sh", v);
    for (size_t c = 0; c < 3; ++c)
      dotted.push_back(static_cast<float>(t[c] / reference_sh(0, kY) + t[3 + c] - 0.5 * t[21 + c]));
  }
  CHECK(rmse(dotted, baked.data().at("illumination").values) < 0.001);
}

TEST_CASE("an emitter gives its radiance times its form factor") {
  const double half = GENERATE(0.005, 0.3, 20.0);
  const double factor = square_form_factor(half, 1);
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  add_square(scene, kY, GENERATE(1.0, -1.0) * kY, half, dvec3(0), GENERATE(1, 9));
  scene.materials[1].emission = dvec3(1, 0.5, 0.25) / factor;
  Settings settings = at_night(1024);
  settings.bounces = 0;
  SECTION("that is solid") {}
  SECTION("that casts no shadow") {
    settings.rules.push_back(rule_for("part1"));
    settings.rules[0].casts = false;
    settings.samples = 65536;
  }
  CAPTURE(half);
  const Baked baked(scene, settings);
  check_near(baked.mean3("illumination", 0), {1, 0.5, 0.25}, 0.02);
  check_near(baked.mean3("illumination_lights", 0), baked.mean3("illumination", 0), 0);

  settings.emissive = false;
  CHECK(Baked(scene, settings).most("illumination", 0) == 0);
}

TEST_CASE("a small bright emitter gives smooth light at default settings") {
  Scene scene;
  add_square(scene, dvec3(0), kY, 0.5, dvec3(0), 30);
  add_square(scene, kY, -kY, 0.005, dvec3(0));
  scene.materials[1].emission = glm::vec3(30000);
  const Baked baked(scene, at_night());
  double worst = 0;
  for (size_t v = 0; v < scene.parts[0].vertices.count; ++v) {
    const double squared = 1 + glm::dot(scene.positions[v], scene.positions[v]);
    worst =
        std::max(worst, std::abs(baked.at("illumination", v)[0] - 3 / M_PI / (squared * squared)));
  }
  CHECK(worst < 0.025);
}

TEST_CASE("a closed box that glows has a geometric series of light") {
  Scene scene;
  add_box(scene, dvec3(0), {1, 0.7, 0.5}, dvec3(0.5), Facing::kIn, GENERATE(1, 8));
  scene.materials[0].emission = glm::vec3(2);
  CHECK(Baked(scene, at_night(1024)).mean("illumination", 0) == near(2 * 1.875, 0.015));
}

TEST_CASE("an emitter has its strength and its texture") {
  Document document = make_square_document();
  const size_t texture =
      add_texture(document, encode_png(make_picture(2, 1, {255, 128, 0, 255, 0, 0, 0, 255})),
                  {{"magFilter", 9728}});
  document.json["materials"][0].update(
      {{"emissiveFactor", {0.5, 1, 1}}, {"emissiveTexture", {{"index", texture}}}});
  document
      .json["materials"][0]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] =
      4;
  first_primitive(document)["attributes"]["TEXCOORD_0"] =
      add_floats(document, {0, 0, 1, 0, 0, 1, 1, 1}, 2);
  Scene scene = load(document).scene;
  add_probe(scene, {0.5, 0.5, 0.5}, -kY);
  pad_attributes(scene);
  check_near(Baked(scene, at_night(8192)).mean3("illumination", 1),
             square_form_factor(1, 1) / 2 * dvec3(2, 4 * 0.21586, 0), 0.006);
}

TEST_CASE("a large emitter that is cut out to thin lines loses none of their light") {
  Document document = make_square_document();
  std::vector<uint8_t> stripes(4 * 8, 255);
  for (size_t texel = 1; texel < 8; ++texel) stripes[4 * texel + 3] = 0;
  Json& material = document.json["materials"][0];
  material.update({{"emissiveFactor", {1, 1, 1}}, {"alphaMode", "MASK"}});
  material["emissiveTexture"]["index"] =
      add_texture(document, encode_png(make_picture(1, 1, {255, 255, 255, 255})));
  material["pbrMetallicRoughness"]["baseColorTexture"] = {
      {"index",
       add_texture(document, encode_png(make_picture(8, 1, stripes)), {{"magFilter", 9728}})},
      {"texCoord", 1}};
  Json& attributes = first_primitive(document)["attributes"];
  attributes["TEXCOORD_0"] = add_floats(document, {0, 0, 1, 0, 0, 1, 1, 1}, 2);
  attributes["TEXCOORD_1"] = add_floats(document, {0, 0, 101, 0, 0, 1, 101, 1}, 2);
  Scene scene = load(document).scene;
  add_probe(scene, {0.5, 0.5, 0.5}, -kY);
  pad_attributes(scene);
  CHECK(Baked(scene, at_night(65536)).mean("illumination", 1) ==
        near(square_form_factor(1, 1) / 8, 0.004));
}

TEST_CASE("punctual lights follow the glTF formulas") {
  const Json downwards = {{"rotation", {-std::sqrt(0.5), 0, 0, std::sqrt(0.5)}},
                          {"translation", {3, 4, 0}}};
  const double point = 100 * 0.8 / 25 / M_PI;
  const double fade = (0.8 - std::cos(1)) / (std::cos(0.2) - std::cos(1));
  const auto [lamp, expected] = GENERATE_COPY(table<Json, double>(
      {{Json{{"type", "point"}, {"intensity", 100}}, point},
       {Json{{"type", "point"}, {"intensity", 100}, {"range", 10}}, point * 15 / 16},
       {Json{{"type", "spot"},
             {"intensity", 100},
             {"spot", {{"innerConeAngle", 0.2}, {"outerConeAngle", 1}}}},
        point * fade * fade},
       {Json{{"type", "directional"}, {"intensity", 3}, {"color", {0.5, 0, 0}}}, 1.5 / M_PI}}));
  const Scene scene = with_lamp(lamp, downwards);
  Settings settings = at_night();
  CHECK(Baked(scene, settings).mean("illumination", 0) == near(expected, 0.001));
  settings.lamps = false;
  CHECK(Baked(scene, settings).most("illumination", 0) == 0);
}

TEST_CASE("a lamp is shadowed by what is before it and not by what is behind it") {
  Scene scene = with_lamp({{"type", "point"}, {"intensity", M_PI}}, {{"translation", {0, 1, 0}}});
  add_square(scene, 1.01 * kY, kY, 1, dvec3(0));
  CHECK(Baked(scene, at_night()).mean("illumination", 0) == near(1, 0.001));
  add_square(scene, 0.99 * kY, kY, 1, dvec3(0));
  CHECK(Baked(scene, at_night()).most("illumination", 0) == 0);
}

TEST_CASE("each named group of lights has a dataset of its own") {
  Scene scene =
      with_lamp({{"type", "point"}, {"intensity", M_PI / 1000}}, {{"translation", {0, 0.5, 0}}});
  add_square(scene, kY, -kY, 1, dvec3(0));
  Settings settings = with_samples(1024);
  settings.sun = dvec3{0.96, 0.28, 0};
  settings.rules = {rule_for("lamp"), rule_for("part1")};
  settings.rules[0].group = "cabin";
  settings.rules[1].group = "brake";
  settings.rules[1].emit = {2, 0, 0};
  const Baked baked(scene, settings);
  const double roof = square_form_factor(1, 1);
  CHECK(baked.mean("illumination_lights_cabin", 0) == near(0.004, 1e-5));
  check_near(baked.mean3("illumination_lights_brake", 0), {2 * roof, 0, 0}, 0.01);
  CHECK(baked.mean("illumination_lights", 0) == near(2 * roof + 0.004 + 0.28, 0.01));
  CHECK(baked.mean("illumination", 0, 1) == near(1 - roof + 0.004 + 0.28, 0.01));
}

TEST_CASE("directional illumination keeps the direction from which light arrives") {
  Scene scene;
  const size_t floor = add_square(scene, dvec3(0), kY, 40, dvec3(0.5), GENERATE(1, 100));
  const size_t probe = add_probe(scene, 2.0 * kY, -kY);
  Settings settings = with_samples(16);
  settings.rules.push_back(rule_for("part1"));
  settings.rules[0].sample_factor = 256;
  settings.outputs = {"illumination_sh"};
  settings.sky = dvec3(2);
  settings.sun = dvec3{0.6, 0.8, 0};
  const Baked baked(scene, settings);
  for (size_t k = 0; k < 4; ++k) {
    const double lobe = (k == 0 ? 1 : 2.0 / 3);
    CHECK(baked.mean("illumination_sh", floor, 3 * k) ==
          near(2 * lobe * reference_sh(k, kY) + 0.8 * reference_sh(k, {0.6, 0.8, 0}), 0.001));
    CHECK(baked.mean("illumination_sh", probe, 3 * k) ==
          near(1.4 * lobe * reference_sh(k, -kY), 0.004));
  }
}

}  // namespace vbake::test
