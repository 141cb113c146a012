// Least squares over the seen surface (after Kavan, Bargteil and Sloan 2011). The normal equations
// are written as each site's mass, and a spring along each edge. Least squares alone makes those
// springs negative, which sharpens; a prior of smoothness makes them positive where the difference
// across an edge is no more than noise. One matrix serves every column, so that sums of outputs
// are fitted as those outputs are.
#include "bake/fit/surface_fit.h"

#include <glm/geometric.hpp>

#include "bake/fit/spring_system.h"
#include "kernels/transport/gather.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kDamping = 0.03;  // keeps a triangle that is seen at one point solvable
constexpr double kFewSamples = 6;
// The squared number of standard errors at which a difference is taken to be half real.
constexpr double kHalfTrustEvidence = 2;
// The least that neighbours are assumed to differ by, as a share of their mean signal.
constexpr double kMinRelativeStep = 0.02;
constexpr double kStepWeight = 8;          // above 1, since noise hides some of a true step
constexpr double kNormalChangeWeight = 2;  // SH differ where normals do, whatever the signal

struct SeenSite {
  double mass = 0;     // the sum of hat weights, each times its sample's seen area
  double samples = 0;  // the plain sum of hat weights
  double signal = 0;   // the samples' mean signal, once sum_sites has divided by `samples`
  double variance = 0;
};

std::vector<SeenSite> sum_sites(std::span<const kernel::FitSums> fit_sums, size_t count) {
  std::vector<SeenSite> sites(count);
  for (const kernel::FitSums& sums : fit_sums) {
    const double samples = sums.hats[0] + sums.hats[1] + sums.hats[2];
    for (size_t corner = 0; corner < 3; ++corner) {
      SeenSite& site = sites[sums.site[corner]];
      site.mass += double{sums.weight} * sums.hats[corner];
      site.samples += sums.hats[corner];
      site.signal += sums.signals[corner];
      site.variance += sums.squared_signal * sums.hats[corner] / samples;
    }
  }
  for (SeenSite& site : sites) {
    if (site.samples == 0) continue;
    site.signal /= site.samples;
    site.variance = std::max(site.variance / site.samples - site.signal * site.signal, 0.0);
  }
  return sites;
}

// The difference between two rows, on the scale of a path's signal.
double difference(const kernel::RowLayout& layout, const Vec4* a, const Vec4* b) {
  const auto light = [&](const Vec4* row) {
    return kernel::luminance(kernel::light_of_sky(&layout, kernel::grey(1), row) +
                             kernel::light_of_groups(&layout, row));
  };
  return std::max(std::abs(a->w - b->w) / VB_SH_CONSTANT,
                  std::abs(light(a) - light(b)) / std::max({light(a), light(b), 1e-20F}) / 2);
}

// The weight of the seen mean against the area mean. The two are pooled where they agree within
// noise, since then nothing there is hidden. With very few seen samples, the area mean is used.
double trust_in_seen(const SeenSite& site, double area_samples, double difference) {
  const double evidence = difference * difference * site.samples / (site.variance + 1e-4);
  const double pooled = site.samples / (site.samples + area_samples);
  return (pooled + (1 - pooled) * evidence / (evidence + kHalfTrustEvidence)) *
         max_seen_weight(site.samples);
}

// The weight of the smoothness prior between two sites: the number of samples that it takes to tell
// them apart.
double smoothness(const SeenSite& a, const SeenSite& b, glm::vec3 normal_change) {
  const double level = (a.signal + b.signal) / 2;
  // Sobol samples have less variance than random ones, and their advantage grows with their number.
  const double gain = std::min(0.5, 3 / std::sqrt(std::min(a.samples, b.samples)));
  const double variance = gain * std::min(a.variance, b.variance);
  const double noise = variance * (1 / a.samples + 1 / b.samples);
  const double step = std::max(std::pow(a.signal - b.signal, 2) - noise, 0.0);
  const double expected =
      kStepWeight * step + level * level *
                               (kMinRelativeStep * kMinRelativeStep +
                                kNormalChangeWeight * glm::dot(normal_change, normal_change));
  return expected > 0 ? variance / expected : 0;
}

// Brings a fitted row back into range. Each correction is one factor for the whole row, which keeps
// the outputs consistent with each other. A negative row is blended towards the area mean. A row
// with ao above 1 is scaled down instead: an open panel's area mean is at the limit too, and would
// add its noise. Sun, lamps and emitters are no part of the transfer, so each group is clamped at
// zero on its own, and a shadow's edge in one group does not undo the fit of the other columns.
void keep_in_range(const kernel::RowLayout& layout, const Vec4* area, Vec4* row) {
  float step = 1;
  for (const uint32_t column : {0U, layout.sky == VB_NONE ? 0U : layout.sky}) {
    for (const auto channel : {&Vec4::x, &Vec4::y, &Vec4::z, &Vec4::w}) {
      const float from = std::max(area[column].*channel, 0.0F);
      if (row[column].*channel < 0) step = std::min(step, from / (from - row[column].*channel));
    }
  }
  for (uint32_t c = 0; c < layout.columns && step < 1; ++c)
    row[c] = area[c] * (1 - step) + row[c] * step;
  const float scale = VB_SH_CONSTANT / std::max(row[0].w, VB_SH_CONSTANT);
  for (uint32_t c = 0; c < layout.columns; ++c) row[c] = row[c] * scale;
  for (Vec4& light : std::span(row + layout.first_group, layout.groups))
    light = {std::max(light.x, 0.0F), std::max(light.y, 0.0F), std::max(light.z, 0.0F), 0};
}

}  // namespace

double max_seen_weight(double samples) { return 1 - 1 / (1 + std::pow(samples / kFewSamples, 2)); }

void fit_surface(const kernel::RowLayout& layout, std::span<const kernel::FitSums> fit_sums,
                 std::span<const glm::vec3> normals, double area_samples,
                 std::span<const Vec4> area, std::span<Vec4> means) {
  const size_t columns = layout.columns;
  const std::vector<SeenSite> sites = sum_sites(fit_sums, normals.size());
  std::vector<double> masses(sites.size());
  for (size_t s = 0; s < sites.size(); ++s) {
    const auto seen = static_cast<float>(trust_in_seen(
        sites[s], area_samples, difference(layout, &area[s * columns], &means[s * columns])));
    masses[s] = sites[s].mass / std::max(max_seen_weight(sites[s].samples), 0.1);
    for (size_t i = s * columns; i < (s + 1) * columns; ++i)
      means[i] = means[i] * seen + area[i] * (1 - seen);
  }
  std::vector<Spring> springs;
  springs.reserve(3 * fit_sums.size());
  for (const kernel::FitSums& sums : fit_sums) {
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t a = sums.site[corner];
      const uint32_t b = sums.site[(corner + 1) % 3];
      // Cap this triangle's sample weight at the mean sample weight of either end of the edge.
      const double sample_weight = std::min({double{sums.weight}, sites[a].mass / sites[a].samples,
                                             sites[b].mass / sites[b].samples});
      const double smooth = sample_weight * smoothness(sites[a], sites[b], normals[a] - normals[b]);
      springs.push_back(
          {a, b, static_cast<float>(smooth - sums.weight * (1 - kDamping) * sums.pairs[corner])});
    }
  }
  solve_springs(masses, springs, columns, means);
  for (size_t s = 0; s < sites.size(); ++s)
    keep_in_range(layout, &area[s * columns], &means[s * columns]);
}

}  // namespace vbake
