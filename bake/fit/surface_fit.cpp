// Least squares over the seen surface (after Kavan, Bargteil and Sloan 2011). The normal equations
// are written as each site's mass and springs between sites. Least squares alone makes the springs
// negative, which sharpens; the prior in smoothness.h stiffens them against noise. The prior is
// adapted to the four signals alone. One matrix then serves all columns of a Family, so that sums
// of them are fitted as they are.
#include "bake/fit/surface_fit.h"

#include <bit>
#include <map>
#include <optional>

#include "bake/fit/light_range.h"
#include "bake/fit/site_noise.h"
#include "bake/fit/smoothness.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kDamping = 0.03;  // keeps a triangle that is seen at one point solvable
constexpr float kFewSamples = 10;  // below this, a mean is hardly sharpened
// Below this, the area mean counts for more than the seen one.
constexpr float kFewSeenSamples = 16;
// The squared number of standard errors at which a gap between two means is taken to be half real.
constexpr float kHalfRealGap = 25;
constexpr float kOpenImportance = 0.25F;  // a white sky's light has most of `ao` in it already
constexpr int kRounds = 3;
constexpr int kStepsPerRound = 6;
constexpr int kFinalSteps = 12;
// The fit's choices depend on the samples, which adds noise that no linear map carries. Measured.
constexpr float kNoiseOfChoices = 1.1F;

// Glm's vectors are not aligned as the solver's are.
std::vector<Vec4> to_aligned(const SiteField& field) {
  std::vector<Vec4> aligned(field.size());
  std::ranges::transform(field, aligned.begin(),
                         [](glm::vec4 v) { return std::bit_cast<Vec4>(v); });
  return aligned;
}

// An error counts against the light around it plus the mean of all that is seen.
SiteField weigh_signals(const SiteMesh& mesh, std::span<const TrianglePlan> plans,
                        const SiteField& means) {
  glm::dvec4 sum(0);
  double total = 1e-100;
  for (size_t t = 0; t < plans.size(); ++t) {
    if (plans[t].seen == 0) continue;
    const double weight = plans[t].seen * mesh.area(t);
    for (int corner = 0; corner < 3; ++corner)
      sum += glm::dvec4(means[mesh.triangles[t][corner]]) * weight;
    total += 3 * weight;
  }
  SiteField importance = mesh.mean_around(means);
  for (glm::vec4& own : importance) {
    const glm::vec4 level = glm::abs(own) + glm::vec4(glm::abs(sum) / total) + 1e-3F;
    own = glm::vec4(1, 1, 1, kOpenImportance) / (level * level);
  }
  return importance;
}

// Each site's seen mean and area mean, pooled into one.
struct Pooled {
  std::vector<float> trust;  // the weight of the seen mean
  std::vector<float> samples;
  SiteField means;
  MeanNoise noise;
  SiteField importance;
};

// The two means are pooled by their samples. Where some of the site's surface may be hidden, the
// gap between them counts against the area mean, as far as noise does not explain it.
Pooled pool_means(const SiteMesh& mesh, std::span<const TrianglePlan> plans, glm::vec4 units,
                  const SiteRows& area_rows, const SiteRows& seen_rows) {
  Signals area = read_signals(area_rows, units);
  Signals seen = read_signals(seen_rows, units);
  Pooled pooled{std::vector<float>(mesh.size()),
                std::vector<float>(mesh.size()),
                SiteField(mesh.size()),
                {},
                {}};
  SiteField spreads(mesh.size());
  parallel_for_batched(mesh.size(), [&](size_t site) {
    const float count = seen_rows.samples[site].count;
    const float share = count > 0 ? count / (count + area_rows.samples[site].count) : 0;
    pooled.trust[site] = share;
    pooled.samples[site] = count + area_rows.samples[site].count;
    pooled.means[site] = glm::mix(area.means[site], seen.means[site], share);
    spreads[site] = glm::mix(area.spreads[site], seen.spreads[site], share);
  });
  pooled.importance = weigh_signals(mesh, plans, pooled.means);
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
    if (std::ranges::any_of(mesh.triangles_of(site), may_hide)) {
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
  });
  return pooled;
}

// The Gram matrix of the hat functions. As far as the seen means are trusted, it is that of the
// very samples that were taken, so that linear light is fitted exactly. The rest is its mean.
void add_least_squares(const SiteMesh& mesh, const SeenSurface& surface, const Pooled& pooled,
                       const SmoothnessPrior& prior, std::span<double> masses,
                       std::span<double> stiffness) {
  const auto trust_in = [&](size_t t) {
    const glm::uvec3 sites = mesh.triangles[t];
    return (double{pooled.trust[sites.x]} + pooled.trust[sites.y] + pooled.trust[sites.z]) / 3;
  };
  const auto add = [&](size_t t, double weight, const kernel::FitSums& sums) {
    // A few samples can show neither a slope nor their own noise, so they are not sharpened.
    const glm::uvec3 sites = mesh.triangles[t];
    const double enough =
        std::min({pooled.samples[sites.x], pooled.samples[sites.y], pooled.samples[sites.z]}) /
        kFewSamples;
    const double sharpening = (1 - kDamping) * (1 - 1 / (1 + enough * enough));
    for (size_t corner = 0; corner < 3; ++corner) {
      const auto index = static_cast<glm::length_t>(corner);
      masses[sites[index]] += weight * sums.hats[corner];
      if (const uint32_t spring = prior.springs_of(t)[index]; spring != VB_NONE)
        stiffness[spring] -= weight * sharpening * sums.pairs[corner];
    }
  };
  constexpr kernel::FitSums kTwelveEvenSamples{.hats = {4, 4, 4}, .pairs = {1, 1, 1}};
  for (size_t t = 0; t < surface.plans.size(); ++t) {
    if (surface.plans[t].seen == 0) continue;
    const double seen_area = surface.plans[t].seen * mesh.area(t);
    add(t, std::max((1 - trust_in(t)) * seen_area / 12, 1e-40), kTwelveEvenSamples);
  }
  for (const kernel::FitSums& sums : surface.fit_sums)
    add(sums.triangle, trust_in(sums.triangle) * sums.weight, sums);
}

// Each family's columns. The columns of differences need no fit.
std::map<Family, std::vector<uint32_t>> list_families(const kernel::RowLayout& layout) {
  std::map<Family, std::vector<uint32_t>> families;
  for (uint32_t c = 0; c < layout.columns; ++c) {
    if (c - layout.first_difference < kernel::count_differences(&layout)) continue;
    if (c < layout.first_group || layout.groups == 0) {
      families[Family::kSky].push_back(c);
    } else {
      families[c < layout.first_group + layout.groups ? Family::kGroups : Family::kBoth].push_back(
          c);
    }
  }
  return families;
}

// Puts the pooled rows in both `area` and `seen`.
void pool_rows(const std::vector<float>& trust, const SiteRows& area, const SiteRows& seen) {
  parallel_for_batched(trust.size(), [&](size_t site) {
    for (size_t c = 0; c < seen.layout.columns; ++c) {
      Vec4 value = seen[site][c] * trust[site] + area[site][c] * (1 - trust[site]);
      // The lights' mean squares would outweigh the light in the solver.
      if (c >= seen.layout.coefficients) value.w = 0;
      seen[site][c] = area[site][c] = value;
    }
  });
}

// Copies the signals of the groups alone.
void take_groups(const SiteField& from, SiteField& to) {
  for (size_t site = 0; site < to.size(); ++site) to[site][kGroups] = from[site][kGroups];
}

// What the last fit has made of the signals and of their noise.
struct FittedSignals {
  SiteField signals;
  SiteField draws;
  SiteField variances;
};

class FamilyFitter {
 public:
  FamilyFitter(const SiteMesh& mesh, const SeenSurface& surface, Pooled pooled, kernel::Isa isa)
      : pooled_(std::move(pooled)),
        prior_(mesh, list_fitted(surface)),
        evidence_{std::vector<double>(mesh.size()), std::move(pooled_.noise.variances),
                  std::move(pooled_.importance)},
        least_squares_(prior_.springs().size()),
        means_(to_aligned(pooled_.means)),
        first_look_(std::move(pooled_.means)) {
    add_least_squares(mesh, surface, pooled_, prior_, evidence_.masses, least_squares_);
    system_.emplace(evidence_.masses, prior_.springs(), isa);
    std::vector<double> stiffness = least_squares_;
    prior_.add_even(evidence_, stiffness);
    system_->set_stiffness(stiffness);
    improve(first_look_);
  }

  bool is_fitted(size_t site) const { return evidence_.masses[site] > 0; }

  // Iteratively reweighted least squares: each fit of the signals sets the prior for the next.
  FittedSignals fit(Family family, const SiteRows& rows, std::vector<uint32_t> columns) {
    FittedSignals fitted{first_look_, SiteField(first_look_.size()), evidence_.variances};
    std::vector<double> stiffness;
    for (int round = 1; round <= kRounds; ++round) {
      stiffness = least_squares_;
      prior_.add_adapted(family, evidence_, fitted.signals, stiffness);
      system_->set_stiffness(stiffness);
      if (round < kRounds) improve(fitted.signals);
    }
    // The draws of noise go through the very same map as the light, in a column that is free.
    const uint32_t spare = columns.emplace_back(rows.layout.first_difference);
    parallel_for_batched(fitted.draws.size(), [&](size_t site) {
      rows[site][spare] = std::bit_cast<Vec4>(pooled_.noise.draws[site]);
    });
    system_->solve({rows.values, rows.layout.columns, columns}, kFinalSteps);
    const std::vector<float> mass_shares = system_->list_mass_shares();
    parallel_for_batched(fitted.draws.size(), [&](size_t site) {
      fitted.variances[site] *= mass_shares[site];
      fitted.draws[site] =
          std::bit_cast<glm::vec4>(rows[site][spare]) * (is_fitted(site) ? kNoiseOfChoices : 1);
    });
    return fitted;
  }

 private:
  void improve(SiteField& signals) const {
    std::vector<Vec4> rows = to_aligned(signals);
    system_->solve({rows}, kStepsPerRound, means_);
    std::ranges::transform(rows, signals.begin(),
                           [](Vec4 v) { return std::bit_cast<glm::vec4>(v); });
  }

  static std::vector<bool> list_fitted(const SeenSurface& surface) {
    std::vector<bool> fitted;
    for (const TrianglePlan& plan : surface.plans) fitted.push_back(plan.seen > 0);
    return fitted;
  }

  Pooled pooled_;
  SmoothnessPrior prior_;
  Evidence evidence_;
  std::vector<double> least_squares_;
  std::vector<Vec4> means_;
  SiteField first_look_;
  std::optional<SpringSystem> system_;
};

}  // namespace

SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, glm::vec4 units,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa) {
  Pooled pooled = pool_means(mesh, surface.plans, units, area, seen);
  pool_rows(pooled.trust, area, seen);
  FamilyFitter fitter(mesh, surface, std::move(pooled), isa);
  FittedSignals all;
  for (const auto& [family, columns] : list_families(seen.layout)) {
    FittedSignals own = fitter.fit(family, seen, columns);
    if (family == Family::kSky) {
      all = std::move(own);
    } else if (family == Family::kGroups) {
      for (const auto field :
           {&FittedSignals::signals, &FittedSignals::draws, &FittedSignals::variances})
        take_groups(own.*field, all.*field);
    }
  }
  SiteField variances = calibrate_variances(mesh, std::move(all.variances), all.draws);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    keep_in_range(seen.layout, area[site], seen[site]);
    if (fitter.is_fitted(site))
      variances[site] *= share_left_by_range(all.signals[site], variances[site], units);
  });
  return variances;
}

}  // namespace vbake
