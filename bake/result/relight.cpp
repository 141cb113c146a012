#include "bake/result/relight.h"

#include <numbers>

#include "bake/parallel.h"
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
  Settings lights = relighting.lights;
  settings.update(record_table(sky_settings(lights)));
  settings["relit"] = {{"window", relighting.window}, {"lights", relighting.keep_lights}};
  std::set<std::string> datasets;
  for (const auto& [name, array] : result.data) datasets.insert(name);
  settings["outputs"] = sort_outputs(datasets);
  result.header.settings = to_text(settings);
}

}  // namespace

std::vector<std::string> relight(Result& result, const Relighting& relighting) {
  validate(relighting.lights);
  if (!(relighting.window >= 0 && relighting.window <= 1))
    reject("--window must be from 0 to 1, not {}", relighting.window);
  if (!result.data.contains(kTransferSh))
    reject("{}: it has no transfer_sh; bake with that among --outputs", result.path.string());
  std::vector<std::string> notes;
  if (!result.data.contains(kIllumination) && relighting.keep_lights)
    notes.emplace_back(
        "it was baked without illumination, so it has no light of suns, lamps or emitters");

  std::vector<std::string> stale;
  for (const auto& [name, array] : result.data) {
    if (output_of(name).is_light && name != kIllumination &&
        !(relighting.keep_lights && name.starts_with(kIlluminationLights)))
      stale.push_back(name);
  }
  for (const std::string& name : stale) result.data.erase(name);
  add_note(notes, "outputs of the old light are left out", stale);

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
  record_relighting(result, relighting);
  return notes;
}

}  // namespace vbake
