#include "bake/fit/noise.h"

#include <algorithm>
#include <cmath>

#include "bake/parallel.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

// Neighbouring sites' errors are correlated: a sample serves three corners, whose squared hat
// weights sum to a half on average.
constexpr double kCorrelationFactor = 2;
// Both were measured. Stratified directions even out as the cube of their number.
constexpr float kLeanOfOneSample = 3;
constexpr float kLeanOfNormals = 0.25F;

// An upper bound on the variance of the mean of samples that lie from 0 to 1. The last term allows
// for light that no sample found. Samples are weighted, so `samples` may be far below 1.
float bounded_variance(float mean, float samples) {
  mean = kernel::saturate(mean);
  return (mean * (1 - mean) + 1 / (samples + 1)) / samples;
}

// The variance of a light's column, whose w is the mean square of its samples. One link brings
// light in several bounces, which are thus correlated, so the bounced share counts extra.
float measured_variance(kernel::Vec4 all, kernel::Vec4 bounced, float samples) {
  const float direct = kernel::max_component(kernel::rgb_of(all) - kernel::rgb_of(bounced));
  const float direct_variance = std::max(all.w - bounced.w - direct * direct, 0.0F);
  return (direct_variance + 3 * bounced.w + all.w / (samples + 1)) / samples;
}

}  // namespace

std::vector<float> measure_lean_variances(const SiteMesh& mesh, const SiteRows& area,
                                          const SiteRows& seen) {
  SiteField normals(mesh.size());
  std::ranges::transform(mesh.normals, normals.begin(),
                         [](glm::vec3 normal) { return glm::vec4(normal, 0); });
  normals = mesh.mean_around(normals);
  std::vector<float> leans(mesh.size());
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const float samples = std::max(area.samples[site].count, seen.samples[site].count) + 1;
    const float of_normals = std::fmax(1 - glm::dot(normals[site], normals[site]), 0.0F);
    leans[site] = (kLeanOfOneSample / (samples * samples) + kLeanOfNormals * of_normals) / samples;
  });
  return leans;
}

SiteVariance variance_of_row(const kernel::RowLayout& layout, const kernel::Vec4* row,
                             glm::vec4 variances, glm::vec4 units, float lean) {
  // A signal is the mean of three colours, of which the brightest is the noisiest.
  const auto of_brightest = [&](Signal signal, kernel::Vec3 light) {
    const float sum = light.x + light.y + light.z;
    const float gain = sum > 0 ? std::min(3 * kernel::max_component(light) / sum, 3.0F) : 1;
    return variances[signal] * (units[signal] * gain) * (units[signal] * gain);
  };
  SiteVariance variance;
  variance.open = of_brightest(kOpen, kernel::grey(1));
  variance.white = of_brightest(kWhiteSky, kernel::rgb_of(row[0]));
  // Bounced light takes the SH of the sites that it came from, which differ more than their light.
  const float white =
      kernel::saturate(kernel::max_component(kernel::rgb_of(row[0])) / VB_SH_CONSTANT);
  const float bounced = std::max(white - row[0].w / VB_SH_CONSTANT, 0.0F);
  variance.transfer =
      std::max(variance.white, variance.open) +
      0.6F * variance.white * std::min(bounced / (white * (1 - white) + 1e-9F), 2.0F);
  if (layout.sky != VB_NONE)
    variance.sky = of_brightest(kSkyPicture, kernel::rgb_of(row[layout.sky]));
  variance.directions = lean * kernel::saturate(row[0].w / VB_SH_CONSTANT);
  variance.groups = of_brightest(kGroups, kernel::light_of_groups(&layout, row));
  return variance;
}

SiteVariance bound_variance(const kernel::RowLayout& layout, const kernel::Vec4* row,
                            const kernel::Vec4* bounced, float samples) {
  if (samples == 0) return {};
  const float open = row[0].w / VB_SH_CONSTANT;
  const kernel::Vec3 white = kernel::rgb_of(row[0]) * (1 / VB_SH_CONSTANT);
  SiteVariance variance;
  variance.open = bounded_variance(open, samples);
  for (const float channel : {white.x, white.y, white.z})
    variance.white = std::max(variance.white, bounded_variance(channel, samples));
  variance.transfer =
      variance.white + std::max(kernel::max_component(white) - open, 0.0F) / samples;
  const auto of_column = [&](uint32_t column) {
    return measured_variance(row[column], bounced[column - layout.coefficients], samples);
  };
  if (layout.sky != VB_NONE) variance.sky = of_column(layout.sky);
  for (uint32_t g = 0; g < layout.groups; ++g) variance.groups += of_column(layout.first_group + g);
  return variance;
}

std::vector<SiteUse> list_site_uses(std::span<const uint32_t> vertex_parts,
                                    std::span<const uint32_t> vertex_sites) {
  std::vector<SiteUse> uses(vertex_sites.size());
  std::vector<uint32_t> firsts(size_t{std::ranges::max(vertex_sites)} + 1, VB_NONE);
  for (uint32_t v = 0; v < vertex_sites.size(); ++v) {
    uses[v].part = vertex_parts[v];
    uint32_t& first = firsts[vertex_sites[v]];
    if (first == VB_NONE || uses[first].part != vertex_parts[v]) first = v;
    ++uses[first].count;
  }
  return uses;
}

std::vector<PartNoise> sum_part_noise(const Output& output, std::span<const SiteUse> uses,
                                      std::span<const float> deviations,
                                      std::span<const float> bounds) {
  std::vector<PartNoise> noise;
  for (size_t v = 0; v < uses.size();) {
    double vertices = 0;
    double each = 0;
    double at_most = 0;
    double together = 0;
    for (; v < uses.size() && uses[v].part == noise.size(); ++v) {
      const double count = uses[v].count;
      const double variance = double{deviations[v]} * deviations[v];
      vertices += count;
      each += count * variance;
      at_most += count * bounds[v];
      together += count * count * (variance + bounds[v]);
    }
    vertices = std::max(vertices, 1.0);
    const double of_vertex = std::sqrt(each / vertices);
    // In a fully occluded part, the fit spreads one stray ray over many vertices, and normalising a
    // direction magnifies that error.
    const double stray = output.form == Form::kDirection ? 3 * at_most / vertices : 0;
    const double of_mean = std::hypot(std::sqrt(kCorrelationFactor * together) / vertices, stray,
                                      output.shared_noise * of_vertex);
    noise.push_back({static_cast<float>(of_vertex), static_cast<float>(of_mean)});
  }
  return noise;
}

}  // namespace vbake
