// Every output is declared here, once. outputs.h says what each column means.
#include "bake/settings/outputs.h"
#include "bake/vectors.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

using Values = std::span<float>;
using Names = std::vector<std::string>;

// The variance of the noisiest SH coefficient over that of the plain mean: a little more than the
// mean of a basis function's square over the sphere.
constexpr float kSquaredSh = 1.25F * VB_SH_CONSTANT * VB_SH_CONSTANT;

void put_rgb(kernel::Vec3 light, Values out) { store(from_kernel(light), out.data()); }

// Control variates can take a dark place a little below zero.
void put_light(kernel::Vec3 light, Values out) {
  store(glm::max(from_kernel(light), 0.0F), out.data());
}

kernel::Vec3 all_light(const VertexLight& v) {
  return kernel::light_of_sky(&v.context.layout, v.context.sky, v.row) +
         kernel::light_of_groups(&v.context.layout, v.row);
}

float light_variance(const VertexLight& v, const SiteVariance& site) {
  const kernel::Vec3 sky = v.context.sky;
  const bool has_picture = v.context.layout.sky != VB_NONE;
  return site.groups + (has_picture ? site.sky : kernel::max_component(sky * sky) * site.white);
}

void fill_ao(const VertexLight& v, Values out) {
  out[0] = kernel::saturate(v.row[0].w / VB_SH_CONSTANT);
}

// The mean open direction times 0.4886, the factor of the first band. Its order is y, z, x.
glm::dvec3 open_direction(const VertexLight& v) { return {v.row[3].w, v.row[1].w, v.row[2].w}; }

void fill_bent_normal(const VertexLight& v, Values out) {
  // The fit spreads a stray ray far and thin, so the direction fades into the normal at the last.
  constexpr double kFaint = 3e-4;  // an ao of about 0.001
  const double lacking = std::max(kFaint - glm::length(open_direction(v)), 0.0);
  const glm::dvec3 direction = open_direction(v) + glm::dvec3(v.normal) * lacking;
  const double length = glm::length(direction);
  store(length > 0 && lacking < kFaint ? glm::vec3(direction / length) : v.normal, out.data());
}

// Where little is open, the bent normal could point anywhere. Where nothing is, it is the normal,
// unless another seed finds an opening.
float bent_normal_variance(const VertexLight& v, const SiteVariance& site) {
  // Only the coefficients across the direction turn it, and they are not the noisiest.
  const double blur = VB_SH_CONSTANT * VB_SH_CONSTANT * std::max(site.open, site.directions);
  const double length = glm::length(open_direction(v));
  return static_cast<float>(length > 0 ? blur / (length * length + 4 * blur)
                                       : blur / (10 * blur + 1e-4));
}

void fill_occlusion_sh(const VertexLight& v, Values out) {
  for (size_t k = 0; k < out.size(); ++k) out[k] = v.row[k].w;
}

void fill_transfer_sh(const VertexLight& v, Values out) {
  for (size_t k = 0; 3 * k < out.size(); ++k) put_rgb(kernel::rgb_of(v.row[k]), out.subspan(3 * k));
}

void fill_illumination(const VertexLight& v, Values out) { put_light(all_light(v), out); }

// The first dataset has all groups of lights. Each of the others has one named group.
Names list_group_suffixes(const Settings& /*settings*/, const Names& groups) {
  Names suffixes;
  for (const std::string& group : groups) suffixes.push_back(group.empty() ? "" : "_" + group);
  return suffixes;
}

void fill_illumination_lights(const VertexLight& v, Values out) {
  const kernel::RowLayout& layout = v.context.layout;
  put_light(v.member == 0 ? kernel::light_of_groups(&layout, v.row)
                          : kernel::rgb_of(v.row[layout.first_group + v.member]),
            out);
}

void fill_illumination_sh(const VertexLight& v, Values out) {
  put_light(all_light(v) * VB_SH_CONSTANT, out);
  for (size_t k = 1; k < 4; ++k)
    put_rgb(kernel::rgb_of(v.row[v.context.layout.directional + k - 1]), out.subspan(3 * k));
}

Names list_bounce_suffixes(const Settings& settings, const Names& /*groups*/) {
  Names suffixes;
  for (uint32_t bounce = 0; bounce <= settings.bounces; ++bounce)
    suffixes.push_back(std::to_string(bounce));
  return suffixes;
}

void fill_illumination_bounce(const VertexLight& v, Values out) {
  put_light(kernel::rgb_of(v.row[v.context.first_bounce_column + v.member]), out);
}

}  // namespace

const std::vector<Output>& output_table() {
  static const std::vector<Output> table{
      {.name = kAo,
       .form = Form::kScalar,
       .by_default = true,
       .fill = fill_ao,
       .variance = [](auto&, auto& site) { return site.open; }},
      {.name = "bent_normal",
       .form = Form::kDirection,
       .by_default = true,
       .needs = {.bands = 2},
       .fill = fill_bent_normal,
       .variance = bent_normal_variance},
      {.name = kOcclusionSh,
       .form = Form::kScalarSh,
       .by_default = true,
       .needs = {.all_bands = true},
       .fill = fill_occlusion_sh,
       .variance = [](auto&,
                      auto& site) { return kSquaredSh * std::max(site.open, site.directions); },
       .features = {1, 2, 3}},  // the first band
      {.name = kTransferSh,
       .form = Form::kColorSh,
       .by_default = true,
       .needs = {.all_bands = true, .bounces = true},
       .fill = fill_transfer_sh,
       .variance =
           [](auto&, auto& site) { return kSquaredSh * std::max(site.transfer, site.directions); }},
      {.name = kIllumination,
       .form = Form::kColor,
       .by_default = true,
       .is_light = true,
       .needs = {.bounces = true, .lights = true},
       .fill = fill_illumination,
       .variance = light_variance},
      {.name = kIlluminationLights,
       .form = Form::kColor,
       .is_light = true,
       .needs = {.bounces = true, .lights = true},
       .fill = fill_illumination_lights,
       .variance = [](auto&, auto& site) { return site.groups; },
       .prefix = kIlluminationLights,
       .list_suffixes = list_group_suffixes,
       .comes_with = kIllumination},
      {.name = "illumination_sh",
       .form = Form::kColorSh,
       .is_light = true,
       .needs = {.bands = 2, .bounces = true, .lights = true, .directional = true},
       .fill = fill_illumination_sh,
       .variance = [](auto& v, auto& site) { return 3 * kSquaredSh * light_variance(v, site); },
       .features = {4, 7, 10}},  // the green of the first band
      {.name = kIlluminationBounces,
       .form = Form::kColor,
       .is_light = true,
       .needs = {.bounces = true, .lights = true, .each_bounce = true},
       .fill = fill_illumination_bounce,
       .variance = light_variance,
       .prefix = "illumination_bounce_",
       .list_suffixes = list_bounce_suffixes},
      {.name = "noise",
       .form = Form::kScalar,
       .is_light = true,
       .needs = {.bounces = true, .lights = true},
       .fill = [](auto& v, Values out) { out[0] = std::sqrt(light_variance(v, v.variance)); },
       .variance = light_variance,
       .shared_noise = 0.1F},
      {.name = kVisibility, .form = Form::kScalar},
  };
  return table;
}

}  // namespace vbake
