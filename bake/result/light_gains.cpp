#include "bake/result/light_gains.h"

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "bake/vectors.h"
#include "io/json_text.h"

namespace vbake {
namespace {

float brightest(glm::vec3 color) { return std::max({color.r, color.g, color.b, 0.0F}); }

glm::vec3 gain_of_group(const LightGains& gains, const std::string& group) {
  const auto found = gains.groups.find(group);
  return found == gains.groups.end() ? glm::vec3(1) : found->second;
}

// Returns the factor on each vertex's noise. The lights share one estimate of that, so each is
// taken to add to it by its light, which a later gain can undo exactly.
std::vector<float> scale_lights(const LightGains& gains, Result& result) {
  std::vector<std::pair<std::vector<float>*, glm::vec3>> kept_apart;
  for (const std::string& group : list_groups(result))
    kept_apart.emplace_back(&result.data.at(name_of_group(group)).values,
                            gain_of_group(gains, group));
  if (!result.sun_light.empty()) kept_apart.emplace_back(&result.sun_light, gains.sun);
  const glm::vec3 gain_of_rest =
      has_sun(result) && result.sun_light.empty() ? gains.sun : gain_of_group(gains, "");

  std::vector<float>& all = result.data.at(kIlluminationLights).values;
  std::vector<float> factors(result.positions.size());
  parallel_for_batched(factors.size(), [&](size_t v) {
    glm::vec3 rest = from_kernel(&all[3 * v]);
    glm::vec3 sum(0);
    glm::dvec2 squares(0);
    const auto add = [&](glm::vec3 light, glm::vec3 gain) {
      const glm::dvec2 levels(brightest(light), brightest(light * gain));
      squares += levels * levels;
      sum += light * gain;
    };
    for (const auto& [values, gain] : kept_apart) {
      const glm::vec3 light = from_kernel(&(*values)[3 * v]);
      add(light, gain);
      rest -= light;
      store(light * gain, &(*values)[3 * v]);
    }
    add(rest, gain_of_rest);
    store(glm::max(sum, 0.0F), &all[3 * v]);
    factors[v] = squares.x > 0 ? static_cast<float>(std::sqrt(squares.y / squares.x)) : 1;
  });
  return factors;
}

Noise scale_noise(Noise noise, std::span<const float> factors, std::span<const PartRecord> parts) {
  for (size_t p = 0; p < parts.size(); ++p) {
    glm::dvec2 variances(0);
    for (uint32_t v = parts[p].vertices.first; v < parts[p].vertices.end(); ++v) {
      const double before = noise.vertices.empty() ? 1 : noise.vertices[v];
      variances += before * before * glm::dvec2(1, double{factors[v]} * factors[v]);
    }
    const float factor =
        variances.x > 0 ? static_cast<float>(std::sqrt(variances.y / variances.x)) : 1;
    noise.parts[p] = {noise.parts[p].vertex * factor, noise.parts[p].mean * factor};
  }
  for (size_t v = 0; v < noise.vertices.size(); ++v) noise.vertices[v] *= factors[v];
  return noise;
}

// What the lights do not explain of the illumination's noise is the sky's.
void replace_noise_of_lights(const Noise& before, const Noise& after, float sky_gain, Noise& all) {
  const auto replace = [&](float& whole, float old_lights, float new_lights) {
    const float of_sky = std::sqrt(std::max((whole - old_lights) * (whole + old_lights), 0.0F));
    whole = std::hypot(sky_gain * of_sky, new_lights);
  };
  for (size_t p = 0; p < all.parts.size(); ++p) {
    replace(all.parts[p].vertex, before.parts[p].vertex, after.parts[p].vertex);
    replace(all.parts[p].mean, before.parts[p].mean, after.parts[p].mean);
  }
  for (size_t v = 0; v < std::min(all.vertices.size(), before.vertices.size()); ++v)
    replace(all.vertices[v], before.vertices[v], after.vertices[v]);
}

// Each source's share of the lights: those in no group, the sun, and then the named groups.
std::vector<float> measure_shares(const Result& result) {
  const auto level_of = [](const std::vector<float>& light) {
    return static_cast<float>(std::sqrt(
        parallel_sum(light.size(), [&](size_t i) { return double{light[i]} * light[i]; })));
  };
  std::vector<float> shares{level_of(find_ungrouped_light(result)), level_of(result.sun_light)};
  for (const std::string& group : list_groups(result))
    shares.push_back(level_of(result.data.at(name_of_group(group)).values));
  const float sum = std::accumulate(shares.begin(), shares.end(), 1e-30F);
  for (float& share : shares) share /= sum;
  return shares;
}

// The mean, over the light that there is now, of how far its share has grown.
double measure_growth(std::span<const float> baked, std::span<const float> now) {
  double growth = 0;
  for (size_t i = 0; i < std::min(baked.size(), now.size()); ++i)
    growth += double{now[i]} * now[i] / (baked[i] + 1e-6);
  return growth;
}

}  // namespace

std::vector<std::string> list_groups(const Result& result) {
  const std::string prefix = name_of_group("") + '_';
  std::vector<std::string> groups;
  for (const auto& [name, array] : result.data) {
    if (name.starts_with(prefix)) groups.push_back(name.substr(prefix.size()));
  }
  return groups;
}

std::vector<float> find_ungrouped_light(const Result& result) {
  std::vector<float> rest = result.data.at(kIlluminationLights).values;
  const auto subtract = [&](const std::vector<float>& light) {
    for (size_t i = 0; i < light.size(); ++i) rest[i] = std::max(rest[i] - light[i], 0.0F);
  };
  subtract(result.sun_light);
  for (const std::string& group : list_groups(result))
    subtract(result.data.at(name_of_group(group)).values);
  return rest;
}

bool apply_gains(const LightGains& gains, Result& result) {
  constexpr double kMostGrowthOfShares = 10;
  if (!result.data.contains(kIllumination)) return true;
  double growth = 1;
  std::vector<float>& light = result.data.at(kIllumination).values;
  std::vector<float> old_lights(light.size());
  std::vector<float> new_lights(light.size());
  Noise old_noise{std::vector<PartNoise>(result.parts.size()),
                  std::vector<float>(result.positions.size())};
  Noise new_noise = old_noise;
  if (result.data.contains(kIlluminationLights)) {
    old_lights = result.data.at(kIlluminationLights).values;
    old_noise = result.noise.at(kIlluminationLights);
    std::vector<float> shares = measure_shares(result);
    if (result.basis && result.basis->light_shares.empty()) result.basis->light_shares = shares;
    new_noise = scale_noise(old_noise, scale_lights(gains, result), result.parts);
    growth =
        measure_growth(result.basis ? result.basis->light_shares : shares, measure_shares(result));
    new_lights = result.data.at(kIlluminationLights).values;
    for (auto& [name, noise] : result.noise) {
      if (name.starts_with(kIlluminationLights)) noise = new_noise;
    }
  }
  for (size_t i = 0; i < light.size(); ++i)
    light[i] = std::max(light[i] - old_lights[i], 0.0F) * gains.sky[static_cast<int>(i % 3)] +
               new_lights[i];
  replace_noise_of_lights(old_noise, new_noise, brightest(gains.sky),
                          result.noise.at(kIllumination));
  return growth <= kMostGrowthOfShares;
}

std::vector<std::string> list_unscalable(const VertexData& data) {
  std::vector<std::string> names;
  for (const auto& [name, array] : data) {
    if (output_of(name).is_light && name != kIllumination && !name.starts_with(kIlluminationLights))
      names.push_back(name);
  }
  return names;
}

bool has_sun(const Result& result) {
  return nlohmann::json::parse(result.header.settings).contains("sun");
}

}  // namespace vbake
