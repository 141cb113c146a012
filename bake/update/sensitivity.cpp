#include "bake/update/sensitivity.h"

#include "bake/parallel.h"
#include "bake/result/light_gains.h"
#include "bake/settings/outputs.h"
#include "kernels/transport/sh.h"

namespace vbake {
namespace {

// Each kind of light counts against its own amount, since it may be scaled alone later. So do all
// groups together, and all light.
constexpr size_t kOfAllLight = 0;
constexpr size_t kOfAllGroups = 1;
constexpr size_t kOfFirstKind = 2;

constexpr float kDarkest = 0.25F;  // a vertex counts as at least this share of the usual light
constexpr float kLeastLight = 1e-12F;
constexpr float kOpennessOfDirections = 0.1F;

size_t channel_of(const Dataset& dataset) {
  const TraceNeeds& needs = dataset.output->needs;
  if (dataset.output->name == kIlluminationLights)
    return dataset.member == 0 ? kOfAllGroups : kOfFirstKind + kFirstGroupLight + dataset.member;
  return needs.lights ? kOfAllLight : kOfFirstKind + (needs.bounces ? kWhiteSkyLight : kOpenness);
}

// The brightest colour of the mean over all directions.
std::vector<float> measure_amounts(const Output& output, const VertexArray& array) {
  const size_t width = array.width();
  const size_t colors = output.form == Form::kColor || output.form == Form::kColorSh ? 3 : 1;
  std::vector<float> amounts(array.values.size() / width);
  for (size_t v = 0; v < amounts.size(); ++v) {
    for (size_t c = 0; c < colors; ++c)
      amounts[v] = std::max(amounts[v], array.values[v * width + c]);
    if (output.is_sh()) amounts[v] /= VB_SH_CONSTANT;
  }
  return amounts;
}

}  // namespace

Sensitivity::Sensitivity(const Result& result, const Settings& settings,
                         const std::vector<std::string>& groups)
    : usual_inverses_(kOfFirstKind + kFirstGroupLight + groups.size()),
      inverses_(result.positions.size() * channels()),
      part_noise_(result.positions.size(), 1) {
  bool has_directions = false;
  for (const Dataset& dataset : list_datasets(settings, groups)) {
    const Output& output = *dataset.output;
    has_directions = has_directions || output.form == Form::kDirection;
    if (output.form == Form::kDirection || output.fill == nullptr) continue;
    const std::vector<float> amounts = measure_amounts(output, result.data.at(dataset.name));
    const float darkest = add_amounts(channel_of(dataset), amounts);
    // Light that is nowhere has no noise, and any of it that comes will outweigh all limits.
    if (darkest > kLeastLight) add_part_noise(result, dataset.name, amounts, darkest);
  }
  if (result.data.contains(kIlluminationLights)) {
    const Output& output = output_of(kIllumination);
    VertexArray sky = result.data.at(kIllumination);
    std::ranges::transform(sky.values, result.data.at(kIlluminationLights).values,
                           sky.values.begin(), std::minus());
    add_amounts(kOfFirstKind + kSkyLight, measure_amounts(output, sky));
    add_amounts(kOfFirstKind + kFirstGroupLight,
                measure_amounts(output, {{3}, find_ungrouped_light(result)}));
  }
  // A direction does not say how open its vertex is.
  if (has_directions && usual_inverses_[kOfFirstKind + kOpenness] == 0) {
    add_amounts(kOfFirstKind + kOpenness, std::vector(part_noise_.size(), kOpennessOfDirections));
    std::ranges::fill(part_noise_, 0);
  }
}

float Sensitivity::add_amounts(size_t channel, std::span<const float> amounts) {
  const double squares =
      parallel_sum(amounts.size(), [&](size_t v) { return double{amounts[v]} * amounts[v]; });
  const float usual = std::max(
      static_cast<float>(std::sqrt(squares / static_cast<double>(amounts.size()))), kLeastLight);
  usual_inverses_[channel] = std::max(usual_inverses_[channel], 1 / usual);
  parallel_for_batched(amounts.size(), [&](size_t v) {
    float& inverse = inverses_[v * channels() + channel];
    inverse = std::max(inverse, 1 / std::max(amounts[v], kDarkest * usual));
  });
  return kDarkest * usual;
}

void Sensitivity::add_part_noise(const Result& result, const std::string& name,
                                 std::span<const float> amounts, float darkest) {
  for (size_t p = 0; p < result.parts.size(); ++p) {
    const Range own = result.parts[p].vertices;
    double sum = 0;
    for (const float amount : amounts.subspan(own.first, own.count))
      sum += std::max(amount, darkest);
    const double noise =
        result.noise.at(name).parts[p].mean / (output_of(name).is_sh() ? VB_SH_CONSTANT : 1);
    const float share = std::fmax(static_cast<float>(noise * own.count / sum), 0.0F);
    for (float& least : std::span(part_noise_).subspan(own.first, own.count))
      least = std::min(least, share);
  }
}

float Sensitivity::weigh(const Flux& flux, const float* inverses) const {
  float of_groups = 0;
  float largest = 0;
  for (size_t kind = 0; kind < flux.size(); ++kind) {
    if (kind >= kFirstGroupLight) of_groups += flux[kind];
    largest = std::max(largest, flux[kind] * inverses[kOfFirstKind + kind]);
  }
  return std::max({largest, (flux[kSkyLight] + of_groups) * inverses[kOfAllLight],
                   of_groups * inverses[kOfAllGroups]});
}

Flux Sensitivity::no_flux() const { return Flux(channels() - kOfFirstKind); }

}  // namespace vbake
