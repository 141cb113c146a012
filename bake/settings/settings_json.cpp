#include "bake/settings/settings_json.h"

#include <nlohmann/json.hpp>

#include "io/bad_input.h"
#include "io/json_text.h"

namespace vbake {
namespace {

using Record = nlohmann::ordered_json;

Record record_of(glm::dvec3 v) { return {v.x, v.y, v.z}; }
Record record_of(Resolution size) { return fmt::format("{}x{}", size.width, size.height); }
Record record_of(Glass glass) { return name_of(glass); }

template <class T>
Record record_of(const T& value) {
  return value;
}

template <class T>
void record(Record& json, const char* key, const std::optional<T>& value) {
  if (value) json[key] = record_of(*value);
}

template <class List>
void record(Record& json, const char* key, const List& list) {
  if (!list.empty()) json[key] = list;
}

Record record_of(const Rule& rule) {
  Record json;
  record(json, "path", rule.paths);
  record(json, "mesh", rule.meshes);
  record(json, "material", rule.materials);
  record(json, "casts", rule.casts);
  record(json, "receives", rule.receives);
  record(json, "occludes", rule.occludes);
  record(json, "glass", rule.glass);
  record(json, "albedo", rule.albedo);
  record(json, "max-distance", rule.max_distance);
  record(json, "emit", rule.emit);
  record(json, "group", rule.group);
  record(json, "sample-factor", rule.sample_factor);
  record(json, "lod", rule.lods);
  record(json, "spin", rule.spin);
  record(json, "axle", rule.axle);
  record(json, "hub", rule.hub);
  return json;
}

void record_lights(Record& json, const Settings& settings) {
  json["sky"] = settings.sky_picture ? Record(settings.sky_picture->name) : record_of(settings.sky);
  json["sky-rotation"] = settings.sky_rotation;
  json["sky-intensity"] = settings.sky_intensity;
  if (settings.sun) {
    json["sun"] = record_of(settings.sun->direction);
    json["sun-color"] = record_of(settings.sun->color);
  }
  json["ground"] = settings.ground.has_value();
  if (settings.ground) {
    record(json, "ground-height", settings.ground->height);
    json["ground-albedo"] = record_of(settings.ground->albedo);
  }
  json["emissive"] = settings.emissive;
  json["lamps"] = settings.lamps;
}

void record_views(Record& json, const CullSettings& cull) {
  json["resolution"] = record_of(cull.resolution);
  record(json, "display", cull.display);
  record(json, "occluder-budget", cull.occluder_budget);
  record(json, "orbit", cull.orbit);
  if (cull.views) json["views"] = cull.views->name;
}

void record_loading(Record& json, const LoadOptions& load) {
  if (load.z_up) json["up"] = "z";
  if (load.crease_degrees != LoadOptions().crease_degrees) json["crease"] = load.crease_degrees;
  record(json, "scene", load.state.scene);
  record(json, "variant", load.state.variant);
  record(json, "animation", load.state.animation);
  record(json, "time", load.state.time);
  for (const Pose& pose : load.state.poses) {
    Record entry = {{"path", pose.path},
                    {"axis", record_of(pose.axis)},
                    {"degrees", pose.degrees},
                    {"translate", record_of(pose.translation)}};
    record(entry, "pivot", pose.pivot);
    json["pose"].push_back(entry);
  }
}

glm::dvec3 vector_of(const Record& json) {
  return {json.at(0).get<double>(), json.at(1).get<double>(), json.at(2).get<double>()};
}

std::optional<glm::dvec3> optional_vector(const Record& json, const char* key) {
  return json.contains(key) ? std::optional(vector_of(json[key])) : std::nullopt;
}

std::optional<Glass> optional_glass(const Record& json) {
  const auto* found = std::ranges::find(kGlassNames, json.value("glass", ""));
  if (found == kGlassNames.end()) return {};
  return static_cast<Glass>(found - kGlassNames.begin());
}

}  // namespace

std::string settings_as_json(const Settings& settings, const LoadOptions& load) {
  Record json = {{"samples", settings.samples}, {"bounces", settings.bounces},
                 {"bands", settings.bands},     {"fit", name_of(settings.fit)},
                 {"seed", settings.seed},       {"glass", name_of(settings.glass)}};
  for (const Output output : settings.outputs) json["outputs"].push_back(name_of(output));
  record_lights(json, settings);
  record(json, "albedo", settings.albedo);
  record(json, "max-distance", settings.max_distance);
  for (const InputFile<Scene>& blocker : settings.blockers) json["blocker"].push_back(blocker.name);
  for (const Rule& rule : settings.rules) json["rule"].push_back(record_of(rule));
  if (settings.wants(Output::kVisibility)) record_views(json, settings.cull);
  record_loading(json, load);
  return to_text(json);
}

AssetState state_from_json(const std::string& settings) {
  return within("its settings", [&] {
    const Record json = Record::parse(settings);
    AssetState state{
        json.value("scene", ""), json.value("variant", ""), json.value("animation", ""), {}, {}};
    if (json.contains("time")) state.time = json["time"].get<double>();
    for (const Record& entry : json.value("pose", Record::array())) {
      state.poses.push_back({entry.at("path"), vector_of(entry.at("axis")), entry.at("degrees"),
                             optional_vector(entry, "pivot"), vector_of(entry.at("translate"))});
    }
    return state;
  });
}

Settings looks_from_json(const std::string& settings) {
  return within("its settings", [&] {
    const Record json = Record::parse(settings);
    Settings looks;
    looks.outputs = {Output::kAo};
    looks.albedo = optional_vector(json, "albedo");
    looks.glass = optional_glass(json).value_or(looks.glass);
    looks.emissive = json.value("emissive", true);
    if (json.value("ground", false)) looks.ground.emplace();
    if (looks.ground && json.contains("ground-height"))
      looks.ground->height = json["ground-height"].get<double>();
    for (const Record& entry : json.value("rule", Record::array())) {
      Rule& rule = looks.rules.emplace_back();
      rule.paths = entry.value("path", rule.paths);
      rule.meshes = entry.value("mesh", rule.meshes);
      rule.materials = entry.value("material", rule.materials);
      rule.lods = entry.value("lod", rule.lods);
      rule.glass = optional_glass(entry);
      rule.albedo = optional_vector(entry, "albedo");
      rule.emit = optional_vector(entry, "emit");
    }
    validate(looks);
    return looks;
  });
}

}  // namespace vbake
