#include "bake/update/sensitivity.h"

#include "bake/parallel.h"
#include "bake/settings/outputs.h"
#include "kernels/transport/sh.h"

namespace vbake {
namespace {

// What an output can be made of. After these come the groups of lights, one by one.
enum Channel : size_t { kOfOpenness, kOfWhiteSky, kOfAllLight, kOfAllGroups, kOfFirstGroup };

constexpr float kDarkest = 0.25F;  // a vertex counts as at least this share of the usual light
constexpr float kLeastLight = 1e-12F;
constexpr float kOpennessOfDirections = 0.1F;

size_t channel_of(const Dataset& dataset) {
  const TraceNeeds& needs = dataset.output->needs;
  if (dataset.output->name == kIlluminationLights)
    return dataset.member == 0 ? kOfAllGroups : kOfFirstGroup + dataset.member;
  return needs.lights ? kOfAllLight : needs.bounces ? kOfWhiteSky : kOfOpenness;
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
    : groups_(groups.size()),
      usual_inverses_(kOfFirstGroup + groups_),
      inverses_(result.positions.size() * channels()),
      part_noise_(result.positions.size(), 1) {
  bool has_directions = false;
  for (const Dataset& dataset : list_datasets(settings, groups)) {
    if (dataset.output->form == Form::kDirection) {
      has_directions = true;
    } else if (dataset.output->fill != nullptr) {
      add_dataset(result, dataset.name, channel_of(dataset));
    }
  }
  // A direction does not say how open its vertex is.
  if (!has_directions || usual_inverses_[kOfOpenness] > 0) return;
  usual_inverses_[kOfOpenness] = 1;
  for (size_t v = 0; v < part_noise_.size(); ++v) {
    inverses_[v * channels() + kOfOpenness] = 1 / kOpennessOfDirections;
    part_noise_[v] = 0;
  }
}

void Sensitivity::add_dataset(const Result& result, const std::string& name, size_t channel) {
  const Output& output = output_of(name);
  const std::vector<float> amounts = measure_amounts(output, result.data.at(name));
  const double squares =
      parallel_sum(amounts.size(), [&](size_t v) { return double{amounts[v]} * amounts[v]; });
  const float usual = std::max(
      static_cast<float>(std::sqrt(squares / static_cast<double>(amounts.size()))), kLeastLight);
  usual_inverses_[channel] = std::max(usual_inverses_[channel], 1 / usual);
  parallel_for(result.parts.size(), [&](size_t p) {
    const Range own = result.parts[p].vertices;
    double sum = 0;
    for (uint32_t v = own.first; v < own.end(); ++v) {
      const float light = std::max(amounts[v], kDarkest * usual);
      float& inverse = inverses_[v * channels() + channel];
      inverse = std::max(inverse, 1 / light);
      sum += light;
    }
    // Light that is nowhere has no noise, and any of it that comes will outweigh all limits.
    if (usual == kLeastLight) return;
    const double noise =
        result.noise.at(name).parts[p].mean / (output.is_sh() ? VB_SH_CONSTANT : 1);
    for (float& least : std::span(part_noise_).subspan(own.first, own.count))
      least = std::min(least, static_cast<float>(noise * own.count / sum));
  });
}

float Sensitivity::weigh(const Flux& flux, const float* inverses) const {
  float of_groups = 0;
  float largest = 0;
  for (size_t g = 0; g < groups_; ++g) {
    of_groups += flux[kFirstGroupLight + g];
    largest = std::max(largest, flux[kFirstGroupLight + g] * inverses[kOfFirstGroup + g]);
  }
  return std::max({largest, flux[kOpenness] * inverses[kOfOpenness],
                   flux[kWhiteSkyLight] * inverses[kOfWhiteSky],
                   (flux[kSkyLight] + of_groups) * inverses[kOfAllLight],
                   of_groups * inverses[kOfAllGroups]});
}

}  // namespace vbake
