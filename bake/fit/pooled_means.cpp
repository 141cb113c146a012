#include "bake/fit/pooled_means.h"

#include "bake/parallel.h"

namespace vbake {
namespace {

// Below this, the area mean counts for more than the seen one.
constexpr float kFewSeenSamples = 16;
// The squared number of standard errors at which a gap between two means is taken to be half real.
constexpr float kHalfRealGap = 25;
constexpr float kOpenImportance = 0.25F;  // a white sky's light has most of `ao` in it already

// An error counts against the light around it plus the mean of all that is seen.
SiteField weigh_signals(const SiteMesh& mesh, const SiteField& means, glm::vec4 seen_level) {
  SiteField importance = mesh.mean_around(means);
  for (glm::vec4& own : importance) {
    const glm::vec4 level = glm::abs(own) + seen_level + 1e-3F;
    own = glm::vec4(1, 1, 1, kOpenImportance) / (level * level);
  }
  return importance;
}

void pool_rows(const std::vector<float>& trust, const SiteRows& area, const SiteRows& seen) {
  parallel_for_batched(trust.size(), [&](size_t site) {
    for (size_t c = 0; c < seen.layout.columns; ++c) {
      kernel::Vec4 value = seen[site][c] * trust[site] + area[site][c] * (1 - trust[site]);
      // The lights' mean squares would outweigh the light in the solver.
      if (c >= seen.layout.coefficients) value.w = 0;
      seen[site][c] = area[site][c] = value;
    }
  });
}

}  // namespace

// The two means are pooled by their samples. Where some of the site's surface may be hidden, the
// gap between them counts against the area mean, as far as noise does not explain it.
Pooled pool_means(const SiteMesh& mesh, std::span<const TrianglePlan> plans,
                  const SignalLevels& levels, const SiteRows& area_rows,
                  const SiteRows& seen_rows) {
  Signals area = read_signals(area_rows, levels.units);
  Signals seen = read_signals(seen_rows, levels.units);
  Pooled pooled{std::vector<float>(mesh.size()),
                std::vector<float>(mesh.size()),
                SiteField(mesh.size()),
                {},
                {},
                area.means,
                SiteField(mesh.size())};
  SiteField spreads(mesh.size());
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const float count = seen_rows.samples[site].count;
    const float share = count > 0 ? count / (count + area_rows.samples[site].count) : 0;
    pooled.trust[site] = share;
    pooled.samples[site] = count + area_rows.samples[site].count;
    pooled.means[site] = glm::mix(area.means[site], seen.means[site], share);
    spreads[site] = glm::mix(area.spreads[site], seen.spreads[site], share);
  });
  pooled.importance = weigh_signals(mesh, pooled.means, levels.seen);
  const MeanNoise of_seen =
      measure_noise_of_means(mesh, spreads, seen_rows.samples, std::move(seen.differences));
  pooled.noise =
      measure_noise_of_means(mesh, spreads, area_rows.samples, std::move(area.differences));

  parallel_for_batched(mesh.size(), [&](size_t site) {
    float& trust = pooled.trust[site];
    if (trust == 0) return;
    const glm::vec4 importance = pooled.importance[site];
    // The weights follow the counts alone. Each mean's own noise would favour the darker one.
    const float noise = glm::dot(glm::mix(of_seen.variances[site] * trust,
                                          pooled.noise.variances[site] * (1 - trust), 0.5F),
                                 importance) +
                        1e-12F;
    const float area_noise = noise / std::max(1 - trust, 1e-6F);
    const float seen_noise = noise / trust;
    const auto may_hide = [&](uint32_t t) { return plans[t].tries != 0 || plans[t].seen == 0; };
    const bool may_be_hidden = std::ranges::any_of(mesh.triangles_of(site), may_hide);
    if (may_be_hidden) {
      const glm::vec4 difference = area.means[site] - seen.means[site];
      const float gap = glm::dot(difference * difference, importance);
      const float bias = gap * (gap / (gap + kHalfRealGap * (area_noise + seen_noise)));
      const float enough = seen_rows.samples[site].count / kFewSeenSamples;
      trust =
          (area_noise + bias) / (area_noise + bias + seen_noise) * (1 - 1 / (1 + enough * enough));
    }
    pooled.means[site] = glm::mix(area.means[site], seen.means[site], trust);
    pooled.noise.draws[site] = glm::mix(pooled.noise.draws[site], of_seen.draws[site], trust);
    pooled.noise.variances[site] = pooled.noise.variances[site] * ((1 - trust) * (1 - trust)) +
                                   of_seen.variances[site] * (trust * trust);
    if (may_be_hidden) return;
    pooled.fallbacks[site] = pooled.means[site];
    pooled.fallback_variances[site] = pooled.noise.variances[site];
  });
  pool_rows(pooled.trust, area_rows, seen_rows);
  return pooled;
}

}  // namespace vbake
