#include <stb_image_write.h>
#include <webp/encode.h>

#include "bake/scene/closed_volume.h"
#include "tests/support/baked.h"
#include "tests/support/pictures.h"
#include "tests/support/sandbox.h"

namespace vbake::test {
namespace {

constexpr double kSrgb128 = 0.21586;

// A probe that sees only a wide sheet at a height of 1, and the sky through it.
struct UnderSheet {
  UnderSheet() {
    add_probe(scene, dvec3(0), kY);
    add_square(scene, kY, -kY, 40, dvec3(1));
  }

  Material& sheet() { return scene.materials[1]; }

  Scene scene;
};

// A PNG of four texels: black, red, green and blue from left to right.
Bytes stripes() {
  return encode_png(
      make_picture(4, 1, {0, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255}));
}

// The albedo of a square whose texture is looked up at one place.
dvec3 albedo_at(Document document, glm::vec2 uv, const char* attribute = "TEXCOORD_0") {
  first_primitive(document)["attributes"][attribute] =
      add_floats(document, {uv.x, uv.y, uv.x, uv.y, uv.x, uv.y, uv.x, uv.y}, 2);
  return vertex_albedos(prepare_scene(load(document).scene, {}))[0];
}

Json& base_of(Document& document) { return document.json["materials"][0]["pbrMetallicRoughness"]; }

}  // namespace

TEST_CASE("a texture follows its UV set and wrap mode and transform") {
  Document document = make_square_document();
  base_of(document) = {{"baseColorTexture", {{"index", add_texture(document, stripes())}}}};
  Json& use = base_of(document)["baseColorTexture"];
  Json& sampler = document.json["samplers"][0];
  check_near(albedo_at(document, {0.375, 0}), kX, 1e-6);
  check_near(albedo_at(document, {0.5, 0}), {0.5, 0.5, 0}, 1e-6);
  SECTION("repeated") { check_near(albedo_at(document, {-1.625, 0}), kX, 1e-6); }
  SECTION("nearest") {
    sampler["magFilter"] = 9728;
    check_near(albedo_at(document, {0.51, 0}), kY, 1e-6);
  }
  SECTION("clamped") {
    sampler["wrapS"] = 33071;
    check_near(albedo_at(document, {1.375, 0}), kZ, 1e-6);
  }
  SECTION("mirrored") {
    sampler["wrapS"] = 33648;
    check_near(albedo_at(document, {1.375, 0}), kY, 1e-6);
  }
  SECTION("in the second set") {
    use["texCoord"] = 1;
    first_primitive(document)["attributes"]["TEXCOORD_0"] =
        add_floats(document, std::vector<float>(8), 2);
    check_near(albedo_at(document, {0.875, 0}, "TEXCOORD_1"), kZ, 1e-6);
  }
  SECTION("scaled and then turned and then moved") {
    // A quarter turn takes v to u: 0.125 + 2 * 0.25.
    use["extensions"]["KHR_texture_transform"] = {
        {"scale", {7, 2}}, {"rotation", M_PI / 2}, {"offset", {0.125, 0}}};
    check_near(albedo_at(document, {0.3, 0.25}), kY, 1e-5);
  }
}

TEST_CASE("bounces take the factor times the sRGB texture times the vertex colour") {
  const Bytes texel{128, 255, 128, 255};
  Bytes file;
  double margin = 0.002;
  SECTION("PNG") { file = encode_png(make_picture(1, 1, texel)); }
  SECTION("JPEG") {
    const auto append = [](void* to, void* data, int size) {
      static_cast<Bytes*>(to)->insert(static_cast<Bytes*>(to)->end(), static_cast<uint8_t*>(data),
                                      static_cast<uint8_t*>(data) + size);
    };
    stbi_write_jpg_to_func(append, &file, 1, 1, 4, texel.data(), 100);
    margin = 0.006;  // one step of JPEG's 8 bits
  }
  SECTION("WebP") {
    uint8_t* data = nullptr;
    const size_t size = WebPEncodeLosslessRGBA(texel.data(), 1, 1, 4, &data);
    file.assign(data, data + size);
    WebPFree(data);
  }
  Document document = make_square_document();
  base_of(document) = {{"baseColorFactor", {1, 0.8, 1, 1}},
                       {"baseColorTexture", {{"index", add_texture(document, file)}}}};
  first_primitive(document)["attributes"].update(
      {{"TEXCOORD_0", add_floats(document, std::vector<float>(8), 2)},
       {"COLOR_0",
        add_floats(document, {1, 0.5, 0.25, 1, 0.5, 0.25, 1, 0.5, 0.25, 1, 0.5, 0.25}, 3)}});
  Scene scene = load(document).scene;
  add_probe(scene, {0.5, 0.25, 0.5}, -kY);
  pad_attributes(scene);
  const Baked baked(scene, with_samples(8192));
  check_near(baked.mean3("illumination", 1) - baked.mean("ao", 1),
             square_form_factor(0.5, 0.25) * dvec3(kSrgb128, 0.4, kSrgb128 / 4), margin);
}

TEST_CASE("a texture that cannot be decoded leaves the factor and a note") {
  Document document = make_square_document();
  const std::string ktx = "\xABKTX 20\xBB\r\n\x1A\n and more";
  base_of(document)["baseColorTexture"]["index"] =
      add_texture(document, Bytes(ktx.begin(), ktx.end()));
  document.json["textures"][0] = {{"extensions", {{"KHR_texture_basisu", {{"source", 0}}}}}};
  declare_extension(document, "KHR_texture_basisu", true);
  check_near(albedo_at(document, {0, 0}), dvec3(0.5), 0);
  CHECK(has(load(document).scene.notes.at(0), "material0"));
  document.json["materials"][0].update(
      {{"emissiveFactor", {1, 1, 1}}, {"emissiveTexture", {{"index", 0}}}});
  CHECK(load(document).scene.materials[0].emission == glm::vec3(0));
}

TEST_CASE_METHOD(UnderSheet, "glass tints light and its luminance is the visibility") {
  const dvec3 tint(0.2, 0.6, 0.9);
  sheet().albedo = tint;
  sheet().transmission = GENERATE(1.0F, 0.5F);
  Settings settings = with_samples(4096, GENERATE(0U, 1U));
  const double passed = sheet().transmission;
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", 0) == near(passed * (0.2126 * 0.2 + 0.7152 * 0.6 + 0.0722 * 0.9), 0.01));
  // The opaque share of the sheet reflects light from the open sky below.
  check_near(baked.mean3("illumination", 0), tint * (settings.bounces > 0 ? 1 : passed), 0.01);

  settings.glass = Glass::kClear;
  CHECK(Baked(scene, settings).least("ao", 0) == near(1, 1e-5));
  settings.glass = Glass::kOpaque;
  CHECK(Baked(scene, settings).most("ao", 0) < 0.003);
}

TEST_CASE_METHOD(UnderSheet, "diffuse transmission takes its share from the reflection") {
  const dvec3 albedo(0.8, 0.2, 0);
  const dvec3 color(0.1, 0.5, 1);
  sheet().albedo = albedo;
  sheet().diffuse_transmission = 0.4F;
  sheet().diffuse_transmission_color = color;
  if (GENERATE(false, true)) {  // as a layer, like a cut-out leaf
    sheet().alpha_mode = AlphaMode::kBlend;
    sheet().alpha = 0.9999F;
  }
  // The sky lights both sides alike, and the sun only the far one.
  Settings settings = with_samples(16384, 1);
  settings.sun = kY;
  const Baked baked(scene, settings);
  check_near(baked.mean3("illumination_lights", 0), 0.4 * color, 0.01);
  check_near(baked.mean3("illumination", 0), 0.6 * albedo + 0.8 * color, 0.015);
  CHECK(baked.most("ao", 0) < 0.003);
}

TEST_CASE("a translucent shade lets a lamp's light out") {
  Scene scene;
  add_probe(scene, 3.0 * kY, -kY);
  Material& shade = scene.materials[add_sphere(scene, dvec3(0), Facing::kOut, 24)];
  shade.diffuse_transmission = 1;
  scene.lamps.emplace_back().intensity = dvec3(9 * M_PI);
  Settings settings = with_samples(16384, 1);
  settings.sky = dvec3(0);
  const Baked baked(scene, settings);
  // A sphere that scatters all of a lamp's light shines as that lamp would.
  CHECK(baked.mean("illumination", 0) == near(1, 0.04));
  CHECK(baked.note_with("shut in").empty());
}

TEST_CASE("a volume absorbs by Beer's law along the way through it") {
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  const bool is_closed = GENERATE(true, false);
  const dvec3 absorption(0, 2, 8);
  Material& glass =
      scene.materials[is_closed ? add_box(scene, kY, {9, 0.1, 9}, dvec3(1), Facing::kOut)
                                : add_square(scene, kY, kY, 9, dvec3(1))];
  glass.transmission = 1;
  glass.absorption = absorption;
  glass.thickness = 0.05;
  Settings settings = with_samples(64, 0);
  settings.sky = dvec3(0);
  settings.sun = dvec3(0.8, 0.6, 0);
  const double length = is_closed ? 0.2 / 0.6 : 0.05;
  check_near(Baked(scene, settings).mean3("illumination", 0), 0.6 * glm::exp(-absorption * length),
             1e-3);
}

TEST_CASE("a volume absorbs once whatever lies in it and however it is cut into parts") {
  Scene scene;
  add_probe(scene, dvec3(0), kY);
  const auto add_slab = [&](double low, double high, double absorption) {
    const size_t part =
        add_box(scene, (low + high) / 2 * kY, {9, (high - low) / 2, 9}, dvec3(1), Facing::kOut);
    scene.materials[part].transmission = 1;
    scene.materials[part].absorption = dvec3(absorption);
    scene.materials[part].thickness = 5;
  };
  add_slab(1, 2, 1);
  Settings settings = with_samples(64, 0);
  settings.sky = dvec3(0);
  settings.sun = kY;
  double depth = 1;
  SECTION("with clear ice in it") { add_slab(1.2, 1.7, 0); }
  SECTION("reaching into the walls of its glass") {
    add_slab(0.8, 1.1, 0.5);
    add_slab(1.9, 2.2, 0.5);
    depth += 0.4 * 0.5;
  }
  SECTION("in two parts") {
    Part rest = scene.parts[1];
    scene.parts[1].triangles.count = 6;
    scene.parts[1].vertices.count = 12;
    rest.triangles = {scene.parts[1].triangles.end(), 6};
    rest.vertices = {scene.parts[1].vertices.end(), 12};
    scene.parts.push_back(rest);
  }
  SECTION("with a lamp in it") {
    settings.sun.reset();
    Lamp& lamp = scene.lamps.emplace_back();
    lamp.position = 1.5 * kY;
    lamp.intensity = dvec3(1.5 * 1.5 * M_PI);
    depth = 0.5;
  }
  CHECK(Baked(scene, settings).mean("illumination", 0) == near(std::exp(-depth), 1e-3));
}

TEST_CASE("two windows that face apart enclose no volume") {
  Scene scene;
  add_box(scene, dvec3(0), dvec3(1), dvec3(1), Facing::kOut);
  CHECK(encloses_volume(scene, scene.triangles));
  const auto is_not_upright = [&](glm::uvec3 t) { return area_vector(scene, t).x == 0; };
  std::erase_if(scene.triangles, is_not_upright);
  CHECK(!encloses_volume(scene, scene.triangles));
}

TEST_CASE("the extensions for diffuse transmission and volumes are read with their textures") {
  Document document = make_square_document();
  const auto texture = [&](const Bytes& texel) {
    return Json{{"index", add_texture(document, encode_png(make_picture(1, 1, texel)))}};
  };
  document.json["materials"][0]["extensions"] = {
      {"KHR_materials_diffuse_transmission",
       {{"diffuseTransmissionFactor", 0.5},
        {"diffuseTransmissionTexture", texture({0, 0, 0, 102})},
        {"diffuseTransmissionColorFactor", {1, 1, 0.5}},
        {"diffuseTransmissionColorTexture", texture({128, 255, 255, 9})}}},
      {"KHR_materials_volume",
       {{"thicknessFactor", 0.2}, {"attenuationDistance", 2}, {"attenuationColor", {1, 0.25, 1}}}}};
  document.json["nodes"][0]["scale"] = {5, 5, 5};
  first_primitive(document)["attributes"]["TEXCOORD_0"] =
      add_floats(document, std::vector<float>(8), 2);
  Scene scene = load(document).scene;
  add_probe(scene, {2.5, -0.05, 2.5}, kY);
  pad_attributes(scene);
  Settings settings = with_samples(32768, 1);
  settings.sun = kY;
  // Half of the green is left after a thickness of 1.
  check_near(Baked(scene, settings).mean3("illumination_lights", 1),
             0.2 * dvec3(kSrgb128, 0.5, 0.5), 0.004);
}

TEST_CASE("a specular and glossy material reflects as its twin in glTF's own model") {
  const dvec3 base(0.9, 0.6, 0.2);
  const double metal = GENERATE(0.0, 0.5, 1.0);
  const dvec3 specular = 0.04 * (1 - metal) + base * metal;
  const dvec3 diffuse = base * (1 - metal) * 0.96 / (1 - specular.r);
  Document document = make_square_document();
  Json glossy = {{"diffuseFactor", {diffuse.r, diffuse.g, diffuse.b, 1}},
                 {"specularFactor", {specular.r, specular.g, specular.b}}};
  const std::string textured = GENERATE("", "diffuseTexture", "specularGlossinessTexture");
  if (!textured.empty())
    glossy[textured]["index"] = add_texture(document, encode_png(white_texel()));
  document.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"] = glossy;
  check_near(albedo_at(document, {0, 0}), base, textured.empty() ? 1e-4 : 0.005);
}

TEST_CASE_METHOD(UnderSheet, "blended sheets pass one minus alpha each and do not tint") {
  add_square(scene, 2.0 * kY, kY, 80, kX);
  sheet().albedo = kX;
  for (const size_t m : {1U, 2U}) {
    scene.materials[m].alpha_mode = AlphaMode::kBlend;
    scene.materials[m].alpha = 0.3F;
  }
  Settings settings = with_samples(256, 0);
  settings.sun = kY;
  check_near(Baked(scene, settings).mean3("illumination", 0), dvec3(2 * 0.49), 0.003);
}

TEST_CASE_METHOD(UnderSheet, "a cut-out follows its texture and stays when glass is clear") {
  // The texture's half towards +X has an alpha below the cutoff.
  scene.images.push_back(make_picture(2, 1, {255, 255, 255, 160, 255, 255, 255, 140}));
  sheet().textures[0] = Texture{0, {}, true};
  sheet().alpha_mode = AlphaMode::kMask;
  sheet().alpha_cutoff = 0.6F;
  for (const dvec3 p : scene.positions) scene.uvs[0].emplace_back(0.5 + p.x / 81, 0);
  Settings settings = with_samples(4096, 0);
  settings.glass = GENERATE(Glass::kTinted, Glass::kClear);
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", 0) == near(0.5, 0.005));
  CHECK(baked.mean("bent_normal", 0, 0) > 0.5);

  // A wall that coincides with the cut-out must still block the rays through the holes.
  add_square(scene, kY, -kY, 40, dvec3(1));
  pad_attributes(scene);
  settings.rules.push_back(rule_for("part1"));
  settings.rules[0].casts = true;
  settings.bounces = 1;
  CHECK(Baked(scene, settings).most("ao", 0) < 0.003);
}

TEST_CASE("a see-through shell that hugs the paint receives but does not cast") {
  Scene scene;
  const size_t paint = add_square(scene, dvec3(0), kY, 2, dvec3(0.5), 4);
  const size_t shell = add_square(scene, 0.003 * kY, kY, 2, dvec3(0.5), 3);
  scene.materials[shell].alpha_mode = AlphaMode::kBlend;
  scene.materials[shell].alpha = 0.5;
  Settings settings;
  const Baked baked(scene, settings);
  CHECK(baked.least("illumination", paint) == near(1, 1e-4));
  CHECK(baked.least("illumination", shell) == near(1, 1e-4));
  CHECK(has(baked.report().notes.at(0), "hug a surface"));
  CHECK(has(baked.report().notes.at(0), "part1"));

  settings.rules.push_back(rule_for("part1"));
  settings.rules[0].casts = true;
  CHECK(Baked(scene, settings).mean("ao", paint) == near(0.5, 0.03));
}

TEST_CASE_METHOD(UnderSheet, "one albedo replaces every colour but not the tint of glass") {
  sheet().albedo = kX;
  Settings settings = with_samples(1024);
  settings.albedo = dvec3(0.4);
  check_near(Baked(scene, settings).mean3("illumination", 0), dvec3(0.4), 0.003);
  sheet().transmission = 1;
  check_near(Baked(scene, settings).mean3("illumination", 0), kX, 0.003);
}

TEST_CASE_METHOD(UnderSheet,
                 "occlusion fades out towards the maximum distance and light does not") {
  // A ray at cosine c meets the sheet at x = 1 / (2c) of the maximum distance. The mean of 3x^2 -
  // 2x^3 is the integral of 2c (3 / (4c^2) - 1 / (4c^3)) from 1/2 to 1, plus 1/4 for the rays that
  // meet the sheet beyond that distance.
  const double open = 1.5 * std::log(2) - 0.5 + 0.25;
  sheet().albedo = dvec3(0);
  Settings settings = with_samples(4096, GENERATE(0U, 2U));
  double expected = open;
  SECTION("by the flag") { settings.max_distance = 2; }
  SECTION("by a rule") {
    settings.max_distance = 0.1;
    settings.rules.push_back(rule_for("part0"));
    settings.rules[0].max_distance = 2;
  }
  SECTION("under glass") {
    settings.max_distance = 2;
    sheet().alpha_mode = AlphaMode::kBlend;
    sheet().alpha = 0.5;
    expected = 0.5 + 0.5 * open;
  }
  const Baked baked(scene, settings);
  CHECK(baked.mean("ao", 0) == near(expected, 0.003));
  CHECK(baked.mean("occlusion_sh", 0) == near(expected * reference_sh(0, kY), 0.001));
  CHECK(baked.mean("illumination", 0) == near(1 - sheet().alpha, 0.003));
}

TEST_CASE("the ground shadow is the ground's occlusion where the report says that it lies") {
  Scene scene;
  add_square(scene, {5, 1, 0}, -kY, 1, dvec3(0.5));
  add_probe(scene, {5, 1, 2}, kY);
  const Sandbox sandbox;
  sandbox.write("in.glb", encode_glb(scene));
  const Json place = Json::parse(sandbox
                                     .must("vbake bake in.glb --ground-height 0 --ground-shadow "
                                           "g.png --ground-shadow-size 100 --json")
                                     .out)["ground_shadow"];
  const Picture picture = decode_picture(read_file(sandbox / "g.png"));
  const auto pixel = [](const Json& span, double at, int size) {
    return static_cast<size_t>(size * (at - span[0].get<double>()) /
                               (span[1].get<double>() - span[0].get<double>()));
  };
  const size_t middle = pixel(place["z"], 0, picture.height) * static_cast<size_t>(picture.width) +
                        pixel(place["x"], 5, picture.width);
  CHECK(picture.height == 100);
  CHECK(picture.bytes[4 * middle + 3] / 255.0 == near(square_form_factor(1, 1), 0.02));
  CHECK(picture.bytes[3] == 0);
}

}  // namespace vbake::test
