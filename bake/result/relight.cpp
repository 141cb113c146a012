#include "bake/result/relight.h"

#include <numbers>

#include <fmt/format.h>

#include "bake/parallel.h"
#include "bake/result/light_gains.h"
#include "bake/scene/mesh.h"
#include "bake/scene/sky.h"
#include "bake/settings/outputs.h"
#include "bake/settings/settings_json.h"
#include "bake/settings/settings_table.h"
#include "io/json_text.h"
#include "io/notes.h"

namespace vbake {
namespace {

std::vector<glm::vec3> windowed_sky(const Relighting& relighting, size_t count) {
  std::vector<glm::vec3> sky = project_sky(relighting.lights, count);
  for (size_t k = 0; k < count; ++k) {
    const double hann =
        (1 + std::cos(std::numbers::pi * std::floor(std::sqrt(k)) / std::sqrt(count))) / 2;
    sky[k] *= static_cast<float>(std::lerp(1, hann, relighting.window));
  }
  return sky;
}

void record_relighting(Result& result, const Relighting& relighting) {
  auto settings = nlohmann::ordered_json::parse(result.header.settings);
  auto& relit = settings["relit"];
  if (!relit.is_object()) relit = {{"window", 0.0}, {"lights", true}};
  if (!relighting.keep_lights) relit["lights"] = false;
  const auto record_gain = [&](const std::string& name, glm::dvec3 gain) {
    for (int c = 0; c < 3; ++c) {
      auto& so_far = relit["scales"][name][static_cast<size_t>(c)];
      so_far = gain[c] * (so_far.is_number() ? so_far.get<double>() : 1);
    }
  };
  if (relighting.sun_gain) record_gain("sun", *relighting.sun_gain);
  for (const auto& [group, gain] : relighting.group_gains)
    record_gain(group.empty() ? "lamps" : "group " + group, gain);
  if (!relighting.keep_sky) {
    relit["window"] = relighting.window;
    Settings lights = relighting.lights;
    settings.update(record_table(sky_settings(lights)));
  }
  std::set<std::string> datasets;
  for (const auto& [name, array] : result.data) datasets.insert(name);
  settings["outputs"] = sort_outputs(datasets);
  result.header.settings = to_text(settings);
}

void require_group(const Result& result, const std::string& group) {
  if (result.data.contains(name_of_group(group))) return;
  const std::vector<std::string> groups = list_groups(result);
  reject("it has no group of lights \"{}\"; {}", group,
         groups.empty() ? "a rule's `group` makes one"
                        : fmt::format("it has {}", fmt::join(groups, ", ")));
}

LightGains check_gains(const Result& result, const Relighting& relighting) {
  const auto in_range = [](glm::dvec3 gain) {
    constexpr double kMaxGain = 1e6;
    if (gain != glm::clamp(gain, 0.0, kMaxGain))
      reject("a light's scale must be from 0 to {}", kMaxGain);
    return glm::vec3(gain);
  };
  if (!relighting.keep_lights) reject("--no-lights leaves no light to scale");
  if (!result.data.contains(kIllumination) || !result.data.contains(kIlluminationLights))
    reject("it has no light of a sun, lamps or emitters to scale");
  LightGains gains{.sun = in_range(relighting.sun_gain.value_or(glm::dvec3(1))), .groups = {}};
  for (const auto& [group, gain] : relighting.group_gains) {
    require_group(result, group);
    gains.groups[group] = in_range(gain);
  }
  if (relighting.sun_gain && !has_sun(result)) reject("it was baked without --sun");
  const auto of_lamps = gains.groups.find("");
  if (has_sun(result) && !result.basis &&
      gains.sun != (of_lamps == gains.groups.end() ? glm::vec3(1) : of_lamps->second))
    reject(
        "an earlier vbake did not keep its sun apart from its lamps; bake it again, or give "
        "--scale-sun and --scale-lamps one value");
  return gains;
}

void replace_sky(Result& result, const Relighting& relighting) {
  const VertexArray& transfer = result.data.at(kTransferSh);
  const std::vector<glm::vec3> sky = windowed_sky(relighting, transfer.shape[0]);
  const bool has_lights = result.data.contains(kIlluminationLights);
  VertexArray light = has_lights
                          ? result.data.at(kIlluminationLights)
                          : VertexArray{{3}, std::vector<float>(3 * result.positions.size())};
  parallel_for_batched(result.positions.size(), [&](size_t v) {
    glm::vec3 sum(0);
    for (size_t k = 0; k < sky.size(); ++k)
      sum += from_kernel(&transfer.values[3 * (v * sky.size() + k)]) * sky[k];
    store(from_kernel(&light.values[3 * v]) + glm::max(sum, 0.0F), &light.values[3 * v]);
  });
  result.data[kIllumination] = std::move(light);

  glm::dvec3 power(0);
  for (const glm::dvec3 coefficient : sky) power += coefficient * coefficient;
  const auto gain = static_cast<float>(std::sqrt(std::max({power.r, power.g, power.b})));
  Noise& noise = result.noise[kIllumination] = result.noise.at(kTransferSh);
  const Noise none{std::vector<PartNoise>(noise.parts.size())};
  const Noise& kept = has_lights ? result.noise.at(kIlluminationLights) : none;
  for (size_t p = 0; p < noise.parts.size(); ++p) {
    noise.parts[p] = {std::hypot(gain * noise.parts[p].vertex, kept.parts[p].vertex),
                      std::hypot(gain * noise.parts[p].mean, kept.parts[p].mean)};
  }
  for (size_t v = 0; v < noise.vertices.size(); ++v)
    noise.vertices[v] =
        std::hypot(gain * noise.vertices[v], kept.vertices.empty() ? 0 : kept.vertices[v]);
}

}  // namespace

std::vector<std::string> relight(Result& result, const Relighting& relighting) {
  validate(relighting.lights);
  if (!(relighting.window >= 0 && relighting.window <= 1))
    reject("--window must be from 0 to 1, not {}", relighting.window);
  if (!relighting.keep_sky && !result.data.contains(kTransferSh))
    reject("{}: it has no transfer_sh; bake with that among --outputs", result.path.string());
  std::vector<std::string> notes;
  if (relighting.has_gains()) {
    const LightGains gains =
        with_error_context(result.path.string(), [&] { return check_gains(result, relighting); });
    if (!apply_gains(gains, result))
      notes.emplace_back(
          "a light that was faint now outweighs the others, and a new bake would give it sharper "
          "shadows");
  }
  if (!result.data.contains(kIllumination) && relighting.keep_lights)
    notes.emplace_back(
        "it was baked without illumination, so it has no light of suns, lamps or emitters");

  std::vector<std::string> stale = list_unscalable(result.data);
  if (!relighting.keep_lights) {
    result.sun_light.clear();
    for (const auto& [name, array] : result.data) {
      if (name.starts_with(kIlluminationLights)) stale.push_back(name);
    }
  }
  for (const std::string& name : stale) result.data.erase(name);
  add_note(notes, "outputs of the old light are left out", stale);
  if (!relighting.keep_sky) replace_sky(result, relighting);
  with_error_context(result.path.string() + ": damaged",
                     [&] { record_relighting(result, relighting); });
  return notes;
}

}  // namespace vbake
