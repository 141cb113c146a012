#include "bake/fit/site_noise.h"

#include "bake/parallel.h"
#include "kernels/transport/sampling.h"

namespace vbake {
namespace {

constexpr float kTinyVariance = 1e-12F;
constexpr float kRegionSites = 1.5F;  // the whole region's scale counts as much as this many sites'

}  // namespace

// Each squared draw is shared out over two rings of sites in proportion to the model, so that the
// sum of the variances is that of the squared draws.
SiteField calibrate_variances(const SiteMesh& mesh, SiteField model, const SiteField& draws) {
  glm::dvec4 all_draws(0);
  glm::dvec4 all_model(0);
  for (size_t site = 0; site < mesh.size(); ++site) {
    model[site] += kTinyVariance;
    all_draws += draws[site] * draws[site];
    all_model += model[site];
  }
  const glm::vec4 region_scale = all_draws / all_model;
  SiteField scales = mesh.sum_around(mesh.mean_around(model));
  parallel_for_batched(
      mesh.size(), [&](size_t site) { scales[site] = draws[site] * draws[site] / scales[site]; });
  scales = mesh.sum_around(mesh.mean_around(scales));
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const auto nearby = static_cast<float>(mesh.triangles_of(site).size()) + 1.5F;
    model[site] *= glm::mix(scales[site], region_scale, kRegionSites / (nearby + kRegionSites));
  });
  return model;
}

MeanNoise measure_noise_of_means(const SiteMesh& mesh, const SiteField& spreads,
                                 std::span<const kernel::SiteSamples> samples,
                                 SiteField differences) {
  SiteField independent = mesh.mean_around(spreads);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const float count = samples[site].count;
    independent[site] =
        count > 0 ? (independent[site] + spreads[site]) / (2 * count) : glm::vec4(0);
    // Halves of unequal weight show only some of the noise, and a lone sample none. The rest is
    // drawn from the model.
    const float sign = (kernel::mix_bits(static_cast<uint32_t>(site)) & 1U) != 0 ? 1 : -1;
    differences[site] += glm::sqrt(independent[site]) * (sign * samples[site].imbalance);
  });
  MeanNoise noise{std::move(differences), {}};
  noise.variances = calibrate_variances(mesh, independent, noise.draws);
  // The halves are stratified against each other, so their sum errs less than their difference.
  // That gain grows with what stratification has gained already, by about its fourth root.
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const glm::vec4 ratio = noise.variances[site] / (independent[site] + kTinyVariance);
    const glm::vec4 gain = glm::sqrt(glm::sqrt(glm::clamp(ratio, 0.01F, 1.0F)));
    noise.variances[site] *= gain;
    noise.draws[site] *= glm::sqrt(gain);
  });
  return noise;
}

}  // namespace vbake
