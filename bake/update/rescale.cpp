#include "bake/update/rescale.h"

#include <fmt/core.h>

#include "bake/result/light_gains.h"
#include "bake/settings/outputs.h"

namespace vbake {
namespace {

constexpr float kGainTolerance = 1e-5F;

// One of a group's earlier lights, and its colour now if it is still there.
struct LightTwins {
  float* before = nullptr;
  std::optional<glm::vec3> after{};
};

std::optional<glm::vec3> find_common_gain(std::span<const LightTwins> lights) {
  glm::vec3 before(0);
  glm::vec3 after(0);
  for (const LightTwins& light : lights) {
    if (!light.after) continue;
    before += from_kernel(light.before);
    after += *light.after;
  }
  const glm::vec3 gain = glm::mix(glm::vec3(1), after / glm::max(before, 1e-30F),
                                  glm::greaterThan(before, glm::vec3(0)));
  const auto follows = [&](const LightTwins& light) {
    return !light.after ||
           glm::all(glm::lessThanEqual(glm::abs(from_kernel(light.before) * gain - *light.after),
                                       *light.after * kGainTolerance));
  };
  return std::ranges::all_of(lights, follows) ? std::optional(gain) : std::nullopt;
}

bool differ_only_in_light(kernel::Lamp a, const kernel::Lamp& b) {
  store(from_kernel(b.light), a.light);
  using Words = std::array<uint32_t, sizeof(kernel::Lamp) / sizeof(uint32_t)>;
  return std::bit_cast<Words>(a) == std::bit_cast<Words>(b);
}

std::vector<LightTwins> pair_lights(KernelScene& before, const KernelScene& after, uint32_t group) {
  const kernel::LightGroup& old = before.lights.groups[group];
  const kernel::LightGroup& now = after.lights.groups[group];
  // A light that has been turned down to nothing is no longer in its scene.
  const auto if_gone = now.lamps + now.emitters == 0 ? std::optional(glm::vec3(0)) : std::nullopt;
  std::vector<LightTwins> lights;
  const std::span all = std::span(after.lights.lamps).subspan(now.first_lamp, now.lamps);
  std::vector unpaired(all.begin(), all.end());
  for (kernel::Lamp& lamp : std::span(before.lights.lamps).subspan(old.first_lamp, old.lamps)) {
    lights.push_back({lamp.light, if_gone});
    const auto twin = std::ranges::find_if(
        unpaired, [&](const kernel::Lamp& other) { return differ_only_in_light(lamp, other); });
    if (twin == unpaired.end()) continue;
    lights.back().after = from_kernel(twin->light);
    unpaired.erase(twin);
  }
  std::map<std::string, glm::vec3> emissions;
  for (size_t s = 0; s < after.mesh.surfaces.size(); ++s) {
    if (const kernel::Surface& surface = after.mesh.surfaces[s]; surface.group == group)
      emissions[after.part_paths[after.mesh.surface_parts[s]]] = from_kernel(surface.emission);
  }
  for (size_t s = 0; s < before.mesh.surfaces.size(); ++s) {
    kernel::Surface& surface = before.mesh.surfaces[s];
    if (surface.group != group || from_kernel(surface.emission) == glm::vec3(0)) continue;
    const auto twin = emissions.find(before.part_paths[before.mesh.surface_parts[s]]);
    lights.push_back({surface.emission, twin == emissions.end() ? if_gone : twin->second});
  }
  return lights;
}

}  // namespace

bool rescale_sky(EarlierBake& earlier, const Settings& now) {
  const auto radiance_of = [](const Settings& settings) {
    return glm::vec3((settings.sky_picture ? glm::dvec3(1) : settings.sky) *
                     settings.sky_intensity);
  };
  glm::vec3 before = radiance_of(earlier.settings);
  const glm::vec3 after = radiance_of(now);
  earlier.settings.sky = now.sky;
  earlier.settings.sky_intensity = now.sky_intensity;
  if (before == after || !trace_needs(now).lights) return false;
  const std::array sky{LightTwins{&before.r, after}};
  const std::optional<glm::vec3> gain = find_common_gain(sky);
  if (!gain) throw CannotUpdate("the sky has a colour that it lacked");
  if (const auto mixed = list_unscalable(earlier.result.data); !mixed.empty())
    throw CannotUpdate(fmt::format("the sky has changed, and {} cannot be scaled", mixed.front()));
  apply_gains({.sky = *gain, .groups = {}}, earlier.result);
  return true;
}

std::vector<std::string> rescale_groups(Result& result, KernelScene& before,
                                        const KernelScene& after) {
  if (!list_unscalable(result.data).empty()) return {};
  const std::string sun_group = result.sun_light.empty() ? "" : kSunGroup;
  LightGains gains;
  std::vector<std::string> scaled;
  for (uint32_t g = 0; g < before.group_names.size(); ++g) {
    const std::vector<LightTwins> lights = pair_lights(before, after, g);
    const glm::vec3 gain = find_common_gain(lights).value_or(glm::vec3(1));
    if (gain == glm::vec3(1)) continue;
    for (const LightTwins& light : lights)
      store(light.after.value_or(from_kernel(light.before) * gain), light.before);
    const std::string& name = before.group_names[g];
    const bool is_sun = has_sun(result) && name == sun_group;
    (is_sun ? gains.sun : gains.groups[name]) = gain;
    scaled.push_back(is_sun ? "sun" : name.empty() ? "lamps" : "group " + name);
  }
  if (!scaled.empty() && !apply_gains(gains, result))
    throw CannotUpdate("a light that was faint now outweighs the others");
  return scaled;
}

}  // namespace vbake
