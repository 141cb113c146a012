#include <stb_image_write.h>

#include "bake/settings/settings_json.h"
#include "bake/settings/settings_table.h"
#include "commands/flags/asset_flags.h"
#include "commands/flags/config_file.h"
#include "commands/library/bake.h"
#include "tests/support/farm.h"
#include "tests/support/pictures.h"

namespace vbake::test {
namespace {

enum class Light { kChanges, kStays };

// Two config files that differ in one setting. `change` is appended to `context`.
struct Trial {
  std::string setting;
  std::string change;
  std::string context{};
  Light light = Light::kChanges;
};

const std::string kWithSkyPicture = "sky = 'sky.hdr'\n";
const std::string kWithVisibility = "outputs = 'visibility'\n";
const std::string kOfBox = "[[rule]]\npath = 'part1'\n";
const std::string kOfFloor = "[[rule]]\npath = 'part0'\n";
const std::string kRefined = "refine = 6\n";
const std::string kOfWheel = kOfBox + "spin = true\naxle = [0, 0, 1]\n";
const std::string kOfPose = "[[pose]]\npath = 'part1'\n";
const std::string kOfTurn = kOfPose + "degrees = 30\n";

// Every row of the tables needs a trial here, or "every setting has a trial" fails.
const std::vector<Trial> kTrials{
    {"blocker", "blocker = 'roof.glb'"},
    {"samples", "samples = 65"},
    {"bounces", "bounces = 2"},
    {"bounces", "bounces = 2", "outputs = 'ao'\n", Light::kStays},
    {"bands", "bands = 2"},
    {"bands", "bands = 2", kWithSkyPicture},
    {"fit", "fit = 'area'"},
    {"fit", "fit = 'surface'", "", Light::kStays},
    {"outputs", "outputs = 'ao,transfer_sh,illumination'"},
    {"seed", "seed = 1"},
    {"glass", "glass = 'opaque'"},
    {"side", "side = 'both'"},
    {"side", "side = 'back'"},
    {"eye", "eye = [0.5, 0.5, 0.8]"},
    {"eye", "eye = [[0.5, 0.5, 0.8], '0,2,0']"},
    {"refine", "refine = 5"},
    {"refine", "refine = '1%'"},
    {"refine", "refine = '0%'", "", Light::kStays},
    {"albedo", "albedo = 0.2"},
    {"max-distance", "max-distance = 0.3"},
    {"sky", "sky = 2"},
    {"sky", kWithSkyPicture},
    {"sky-rotation", "sky-rotation = 90", kWithSkyPicture},
    {"sky-rotation", "sky-rotation = 90", "", Light::kStays},
    {"sky-intensity", "sky-intensity = 2"},
    {"sky-intensity", "sky-intensity = 2", kWithSkyPicture},
    {"sky-intensity", "sky-intensity = 2", "outputs = 'illumination_sh'\n"},
    {"emissive", "emissive = false"},
    {"lamps", "lamps = false"},
    {"sun", "sun = [1, 1, 0]"},
    {"sun-color", "sun-color = 2", "sun = [1, 1, 0]\n"},
    {"ground", "ground = true"},
    {"ground-height", "ground-height = -0.5", "ground = true\n"},
    {"ground-albedo", "ground-albedo = 0.9", "ground = true\n"},
    {"ground-albedo", "ground-albedo = 0.9", "ground = false\n", Light::kStays},
    {"views", "views = 'views.json'", kWithVisibility},
    {"orbit", "orbit = 3", kWithVisibility},
    {"orbit", "orbit = 3", "", Light::kStays},
    {"resolution", "resolution = '16x64'", kWithVisibility},
    {"display", "display = '16x64'", kWithVisibility},
    // A coarse depth buffer culls some parts that rays would see.
    {"occluder-budget", "occluder-budget = 0", kWithVisibility + "resolution = '8x8'\n"},
    {"asset-root", "asset-root = '.'", "", Light::kStays},
    {"scene", "scene = 'bare'"},
    {"variant", "variant = 'dark'"},
    {"animation", "animation = 'slide'", "time = 1\n"},
    {"time", "time = 1"},
    {"up", "up = 'z'", "input = 'tent.obj'\n"},
    {"up", "up = 'y'", "input = 'tent.obj'\n", Light::kStays},
    {"scale", "scale = 0.5", "input = 'tent.obj'\nmax-distance = 0.3\n"},
    {"crease", "crease = 120", "input = 'tent.obj'\n"},

    {"pose", kOfTurn},
    {"pose.path", "[[pose]]\npath = 'part2'\ndegrees = 30"},
    {"pose.degrees", "degrees = 30", kOfPose},
    {"pose.axis", "axis = [1, 1, 1]", kOfTurn},
    {"pose.pivot", "pivot = [0.3, 0.1, 0.2]", kOfTurn},
    {"pose.translate", "translate = [0, 0.1, 0]", kOfPose},

    {"rule", "[[rule]]\npath = 'nothing'\nalbedo = 0", "", Light::kStays},
    {"rule.path", "path = 'part1'", "[[rule]]\nmesh = '*'\nalbedo = 0\n"},
    {"rule.mesh", "mesh = 'nothing'", kOfBox + "albedo = 0\n"},
    {"rule.material", "material = 'nothing'", kOfBox + "albedo = 0\n"},
    {"rule.casts", "casts = false", kOfBox},
    {"rule.receives", "receives = false", kOfBox},
    {"rule.occludes", "occludes = false", kWithVisibility + kOfBox},
    {"rule.occludes", "occludes = false", kOfBox, Light::kStays},
    {"rule.glass", "glass = 'clear'", kOfBox},
    {"rule.side", "side = 'back'", kOfBox},
    {"rule.albedo", "albedo = 0.1", kOfBox},
    {"rule.max-distance", "max-distance = 0.1", kOfBox},
    {"rule.emit", "emit = 3", kOfBox},
    {"rule.group", "group = 'box'", kOfBox},
    {"rule.sample-factor", "sample-factor = 4", kOfBox},
    {"rule.refine", "refine = false", kRefined + kOfFloor},
    {"rule.refine", "refine = false", kOfFloor, Light::kStays},
    {"rule.refine-factor", "refine-factor = 0.01", kRefined + kOfFloor},
    {"rule.lod", "lod = 1", kOfBox},
    {"rule.spin", "spin = true", kOfBox + "axle = [0, 0, 1]\n"},
    {"rule.axle", "axle = [1, 0, 0]", kOfBox + "spin = true\nhub = [0.2, 0.3, 0]\n"},
    {"rule.hub", "hub = [0.2, 0.4, 0]", kOfWheel},

    {"export", "color = 'ao'\nuv = 'bent_normal'\nspace = 'world'\nquantize = true", "",
     Light::kStays},
    {"output", "output = 'also.glb'\nground-shadow = 'shadow.png'", "", Light::kStays},
    {"shards", "shards = 3", "", Light::kStays},
};

// Has something for every setting to act on: glass, an emitter, a lamp, a hidden part, a second
// scene, a variant and two animations.
Document make_trial_document() {
  Scene scene = make_still_life();
  add_square(scene, {0.5, 0.8, 0.3}, kY, 0.3, {0.9, 0.5, 0.5});
  add_box(scene, {0.21, 0.25, 0.07}, dvec3(0.05), dvec3(0.5), Facing::kOut);
  Document document = gltf::parse_document(encode_glb(scene));
  Json& json = document.json;
  json["materials"][2]["emissiveFactor"] = {1, 1, 1};
  json["materials"][3]["extensions"]["KHR_materials_transmission"]["transmissionFactor"] = 1;
  json["extensions"]["KHR_lights_punctual"]["lights"] = Json::parse(R"([{"type": "point"}])");
  json["scenes"][0]["nodes"].push_back(gltf::push(json["nodes"], Json::parse(R"(
      {"translation": [0.5, 0.6, -0.5], "extensions": {"KHR_lights_punctual": {"light": 0}}})")));
  json["scenes"].push_back({{"name", "bare"}, {"nodes", {0, 1}}});
  json["extensions"]["KHR_materials_variants"] = Json::parse(R"({"variants": [{"name": "dark"}]})");
  first_primitive(document)["extensions"]["KHR_materials_variants"] =
      Json::parse(R"({"mappings": [{"material": 1, "variants": [0]}]})");
  const Json sampler = {{"input", add_floats(document, {0, 1}, 1)},
                        {"output", add_floats(document, {0, 0, 0, 0.2F, 0, 0}, 3)}};
  for (const auto& [name, node] : {std::pair("slide", 1), std::pair("drift", 2)}) {
    const Json channel = {{"sampler", 0}, {"target", {{"node", node}, {"path", "translation"}}}};
    json["animations"].push_back({{"name", name},
                                  {"samplers", Json::array({sampler})},
                                  {"channels", Json::array({channel})}});
  }
  return document;
}

class TrialBench : public Sandbox {
 public:
  struct Outcome {
    VertexData data;
    size_t tasks_run = 0;
  };

  TrialBench() {
    write("in.glb", gltf::write_glb(make_trial_document()));
    Scene roof;
    add_square(roof, 2.0 * kY, -kY, 1, dvec3(0.5));
    write("roof.glb", encode_glb(roof));
    write("tent.obj",
          "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 0.2 1 0.2\nv 3 0 3\nf 1 4 2\nf 1 3 4\nf 2 3 5\n");
    write("views.json", R"([{"position": [0, 3, 3], "target": [0, 0, 0]}])");
    const HdrImage sky = make_sky(16, [](dvec3 d) { return dvec3(d.x > 0.5 ? 5 : 1); });
    stbi_write_hdr((*this / "sky.hdr").c_str(), sky.width, sky.height, 3, sky.rgb.data());
  }

  BakeRequest request_of(const std::string& config) const {
    BakeRequest request;
    request.input = *this / "in.glb";
    request.outputs = {*this / "out.h5"};
    request.run.devices = {"cpu"};
    request.settings.samples = 64;
    apply_config(write("trial.toml", config), bake_flags(request), {});
    return request;
  }

  Outcome bake(const std::string& config, const Path& work) const {
    BakeRequest request = request_of(config);
    request.run.work = *this / work;
    const size_t tasks_run = bake_file(request).execution.tasks_run;
    return {read_result(*this / "out.h5").data, tasks_run};
  }
};

}  // namespace

TEST_CASE("every setting has a trial") {
  Settings settings;
  std::vector<std::string> names;
  for (const Setting& setting : settings_table(settings)) {
    names.push_back(setting.name);
    if (!setting.value.add_table) continue;
    for (const Setting& key : setting.value.add_table(""))
      names.push_back(setting.name + "." + key.name);
  }
  for (const std::string& name : names) {
    INFO("add a line for " << name << " to kTrials");
    CHECK(std::ranges::count(kTrials, name, &Trial::setting) > 0);
  }
}

TEST_CASE_METHOD(TrialBench,
                 "a setting changes the cache key if and only if it changes the light") {
  const Trial trial = GENERATE(from_range(kTrials));
  CAPTURE(trial.setting, trial.context, trial.change);
  const Outcome before = bake(trial.context, "work");
  const Outcome cached = bake(trial.context + trial.change, "work");
  const Outcome fresh = bake(trial.context + trial.change, "other work");
  const bool changes = trial.light == Light::kChanges;
  CHECK(same_bits(fresh.data, before.data) != changes);
  CHECK((cached.tasks_run > 0) == changes);
  CHECK(same_bits(cached.data, fresh.data));
}

TEST_CASE_METHOD(TrialBench, "every setting reaches a worker unchanged") {
  const Trial trial = GENERATE(from_range(kTrials));
  CAPTURE(trial.setting, trial.context, trial.change);
  Settings sent = request_of(trial.context + trial.change).settings;
  Settings received;
  unpack_table(pack_table(settings_table(sent)), settings_table(received));
  CHECK(pack_table(settings_table(received)) == pack_table(settings_table(sent)));
  CHECK(record_settings(received) == record_settings(sent));
}

TEST_CASE_METHOD(TrialBench, "the library's defaults are those of the table") {
  library::bake(*this / "in.glb", {*this / "library.h5"},
                {.samples = 0, .sun = {{1, 1, 0}}, .ground = true});
  must("vbake bake in.glb -o command.h5 --sun 1,1,0 --ground");
  CHECK(read_result(*this / "library.h5").header.settings ==
        read_result(*this / "command.h5").header.settings);
  library::bake(*this / "in.glb", {*this / "library.h5"});
  Settings released;
  released.samples = 64;
  CHECK(read_result(*this / "library.h5").header.settings == record_settings(released));
}

}  // namespace vbake::test
