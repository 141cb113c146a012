#include "bake/settings/outputs.h"

#include "bake/scene/mesh.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr float kSquaredSh = 2 * VB_SH_CONSTANT * VB_SH_CONSTANT;  // twice its mean over a sphere

void put_rgb(kernel::Vec3 light, float* out) { store(from_kernel(light), out); }

// Control variates can take a dark place a little below zero.
void put_light(kernel::Vec3 light, float* out) { store(glm::max(from_kernel(light), 0.0F), out); }

// The first band of the occlusion is <V w>, in the order y, z, x.
glm::dvec3 open_direction(const Vec4* row) { return {row[3].w, row[1].w, row[2].w}; }

void put_bent_normal(const Vec4* row, const float* normal, float* out) {
  const double length = glm::length(open_direction(row));
  store(length > 0 ? glm::vec3(open_direction(row) / length) : from_kernel(normal), out);
}

// Where little is open, it could point anywhere.
float bent_normal_variance(const Vec4* row, const SiteVariance& site) {
  const double blur = kSquaredSh * site.open;
  return static_cast<float>(
      blur / (glm::dot(open_direction(row), open_direction(row)) + 2 * blur + 1e-30));
}

}  // namespace

std::map<std::string, Recipe> list_recipes(const Settings& settings,
                                           const kernel::RowLayout& layout,
                                           const std::vector<std::string>& groups) {
  const size_t count = size_t{settings.bands} * settings.bands;
  const kernel::Vec3 sky = to_kernel(settings.sky * settings.sky_intensity);
  const auto all_light = [=](const Vec4* row) {
    return kernel::light_of_sky(&layout, sky, row) + kernel::light_of_groups(&layout, row);
  };
  const auto light_variance = [=](const Vec4*, const SiteVariance& site) {
    return site.groups +
           (layout.sky != VB_NONE ? site.sky : kernel::brightest(sky * sky) * site.white);
  };
  const auto groups_variance = [](const Vec4*, const SiteVariance& site) { return site.groups; };
  const auto light_in = [](size_t column) {
    return [=](auto row, auto, auto out) { put_light(kernel::rgb_of(row[column]), out); };
  };

  std::map<std::string, Recipe> recipes;
  const auto offer = [&](Output output, Recipe recipe) {
    if (settings.wants(output)) recipes[name_of(output)] = std::move(recipe);
  };
  offer(Output::kAo,
        {{},
         [](auto row, auto, auto out) { *out = kernel::saturate(row[0].w / VB_SH_CONSTANT); },
         [](auto, auto site) { return site.open; }});
  offer(Output::kBentNormal, {{3}, put_bent_normal, bent_normal_variance, true});
  offer(Output::kOcclusionSh, {{count},
                               [=](auto row, auto, auto out) {
                                 for (size_t k = 0; k < count; ++k) out[k] = row[k].w;
                               },
                               [](auto, auto site) { return kSquaredSh * site.open; }});
  offer(Output::kTransferSh, {{count, 3},
                              [=](auto row, auto, auto out) {
                                for (size_t k = 0; k < count; ++k)
                                  put_rgb(kernel::rgb_of(row[k]), out + 3 * k);
                              },
                              [](auto, auto site) { return kSquaredSh * site.transfer; }});
  offer(Output::kIllumination,
        {{3}, [=](auto row, auto, auto out) { put_light(all_light(row), out); }, light_variance});
  offer(Output::kIlluminationSh,
        {{4, 3},
         [=](auto row, auto, auto out) {
           put_light(all_light(row) * VB_SH_CONSTANT, out);
           for (size_t k = 1; k < 4; ++k)
             put_rgb(kernel::rgb_of(row[layout.directional + k - 1]), out + 3 * k);
         },
         [=](auto row, auto site) { return 2 * kSquaredSh * light_variance(row, site); }});
  for (uint32_t b = 0; settings.wants(Output::kBounces) && b <= settings.bounces; ++b)
    recipes[name_of_bounce(b)] = {{3}, light_in(layout.columns + b), light_variance};
  if (groups.empty() || !settings.wants(Output::kIllumination)) return recipes;
  recipes[kIlluminationLights] = {
      {3},
      [=](auto row, auto, auto out) { put_light(kernel::light_of_groups(&layout, row), out); },
      groups_variance};
  for (size_t g = 1; g < groups.size(); ++g)
    recipes[std::string(kIlluminationLights) + "_" + groups[g]] = {
        {3}, light_in(layout.first_group + g), groups_variance};
  return recipes;
}

}  // namespace vbake
