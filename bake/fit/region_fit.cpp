// Least squares over the seen surface (after Kavan, Bargteil and Sloan 2011). The normal equations
// are written as each site's mass and springs between sites. Least squares alone makes the springs
// negative, which sharpens; the prior in smoothness.h stiffens them against noise. The prior is
// adapted to the four signals alone. One matrix then serves all columns of a Family, so that sums
// of them are fitted as they are.
#include "bake/fit/region_fit.h"

#include <bit>
#include <map>
#include <optional>

#include "bake/fit/smoothness.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kDamping = 0.03;  // keeps a triangle that is seen at one point solvable
constexpr float kFewSamples = 10;  // below this, a mean is hardly sharpened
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

SiteField copy_of(const SiteField& field, Range sites) {
  return {field.begin() + sites.first, field.begin() + sites.end()};
}

// The seen triangles of the sites, in the order of their first corners.
std::vector<uint32_t> list_seen_triangles(const SiteMesh& mesh, std::span<const TrianglePlan> plans,
                                          Range sites) {
  std::vector<uint32_t> triangles;
  for (uint32_t site = sites.first; site < sites.end(); ++site) {
    for (const uint32_t t : mesh.triangles_of(site)) {
      if (plans[t].seen > 0 && mesh.triangles[t].x == site &&
          (triangles.empty() || triangles.back() != t))
        triangles.push_back(t);
    }
  }
  return triangles;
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

}  // namespace

// A region's own mesh, prior and system. Within these, sites count from the region's first.
class RegionFitter::Region {
 public:
  Region(RegionFitter& whole, Range sites, std::span<const uint32_t> triangles)
      : whole_(whole),
        sites_(sites),
        mesh_(whole.mesh_, sites, triangles),
        prior_(mesh_),
        evidence_{std::vector<double>(sites.count), copy_of(whole.pooled_.noise.variances, sites),
                  copy_of(whole.pooled_.importance, sites)},
        least_squares_(prior_.springs().size()),
        draws_(copy_of(whole.pooled_.noise.draws, sites)),
        first_look_(copy_of(whole.pooled_.means, sites)),
        means_(to_aligned(first_look_)) {
    for (size_t t = 0; t < triangles.size(); ++t) add_least_squares(t, triangles[t]);
    for (size_t site = 0; site < sites.count; ++site)
      whole.is_fitted_[sites.first + site] = evidence_.masses[site] > 0 ? 1 : 0;
    system_.emplace(evidence_.masses, prior_.springs(), whole.isa_);
    std::vector<double> stiffness = least_squares_;
    prior_.add_even(evidence_, stiffness);
    system_->set_stiffness(stiffness);
    improve(first_look_);
  }

  // Iteratively reweighted least squares: each fit of the signals sets the prior for the next.
  void fit(Family family, std::vector<uint32_t> columns) {
    SiteField signals = first_look_;
    std::vector<double> stiffness;
    for (int round = 1; round <= kRounds; ++round) {
      stiffness = least_squares_;
      prior_.add_adapted(family, evidence_, signals, stiffness);
      system_->set_stiffness(stiffness);
      if (round < kRounds) improve(signals);
    }
    // The draws of noise go through the very same map as the light, in a column that is free.
    const size_t stride = whole_.rows_.layout.columns;
    const std::span rows(whole_.rows_[sites_.first], sites_.count * stride);
    const uint32_t spare = columns.emplace_back(whole_.rows_.layout.first_difference);
    parallel_for_batched(sites_.count, [&](size_t site) {
      rows[site * stride + spare] = std::bit_cast<Vec4>(draws_[site]);
    });
    system_->solve({rows, stride, columns}, kFinalSteps);
    if (family == Family::kBoth) return;

    const std::vector<float> mass_shares = system_->list_mass_shares();
    Pooled& fitted = whole_.pooled_;
    parallel_for_batched(sites_.count, [&](size_t site) {
      const size_t at = sites_.first + site;
      // The sky comes first, and the groups then replace their own signal.
      const auto keep = [&](glm::vec4 value, SiteField& field) {
        if (family == Family::kSky) field[at] = value;
        field[at][kGroups] = value[kGroups];
      };
      keep(signals[site], fitted.means);
      keep(evidence_.variances[site] * mass_shares[site], fitted.noise.variances);
      keep(std::bit_cast<glm::vec4>(rows[site * stride + spare]) *
               (whole_.is_fitted(at) ? kNoiseOfChoices : 1),
           fitted.noise.draws);
    });
  }

 private:
  // A triangle's share of the Gram matrix of the hat functions. As far as the seen means are
  // trusted, it is that of the very samples that were taken, so that linear light is fitted
  // exactly. The rest is its mean. The whole mesh numbers the triangle `source`.
  void add_least_squares(size_t t, uint32_t source) {
    const Pooled& pooled = whole_.pooled_;
    const glm::uvec3 sites = whole_.mesh_.triangles[source];
    const double trust =
        (double{pooled.trust[sites.x]} + pooled.trust[sites.y] + pooled.trust[sites.z]) / 3;
    // A few samples can show neither a slope nor their own noise, so they are not sharpened.
    const double enough =
        std::min({pooled.samples[sites.x], pooled.samples[sites.y], pooled.samples[sites.z]}) /
        kFewSamples;
    const double sharpening = (1 - kDamping) * (1 - 1 / (1 + enough * enough));
    const auto add = [&](double weight, const kernel::FitSums& sums) {
      for (size_t corner = 0; corner < 3; ++corner) {
        const auto index = static_cast<glm::length_t>(corner);
        evidence_.masses[mesh_.triangles[t][index]] += weight * sums.hats[corner];
        if (const uint32_t spring = prior_.springs_of(t)[index]; spring != VB_NONE)
          least_squares_[spring] -= weight * sharpening * sums.pairs[corner];
      }
    };
    constexpr kernel::FitSums kTwelveEvenSamples{0, 0, {4, 4, 4}, {1, 1, 1}};
    const double seen_area = whole_.surface_.plans[source].seen * whole_.mesh_.area(source);
    add(std::max((1 - trust) * seen_area / 12, 1e-40), kTwelveEvenSamples);
    if (const uint32_t index = whole_.fit_sums_of_[source]; index != VB_NONE)
      add(trust * whole_.surface_.fit_sums[index].weight, whole_.surface_.fit_sums[index]);
  }

  void improve(SiteField& signals) const {
    std::vector<Vec4> rows = to_aligned(signals);
    system_->solve({rows}, kStepsPerRound, means_);
    std::ranges::transform(rows, signals.begin(),
                           [](Vec4 v) { return std::bit_cast<glm::vec4>(v); });
  }

  RegionFitter& whole_;
  Range sites_;
  SiteMesh mesh_;
  SmoothnessPrior prior_;
  Evidence evidence_;
  std::vector<double> least_squares_;
  SiteField draws_;
  SiteField first_look_;
  std::vector<Vec4> means_;
  std::optional<SpringSystem> system_;
};

RegionFitter::RegionFitter(const SiteMesh& mesh, const SeenSurface& surface, Pooled pooled,
                           const SiteRows& rows, kernel::Isa isa)
    : mesh_(mesh),
      surface_(surface),
      pooled_(std::move(pooled)),
      rows_(rows),
      isa_(isa),
      fit_sums_of_(mesh.triangles.size(), VB_NONE),
      is_fitted_(mesh.size()) {
  parallel_for_batched(surface.fit_sums.size(), [&](size_t i) {
    fit_sums_of_[surface.fit_sums[i].triangle] = static_cast<uint32_t>(i);
  });
}

void RegionFitter::fit(Range sites) {
  Region region(*this, sites, list_seen_triangles(mesh_, surface_.plans, sites));
  for (const auto& [family, columns] : list_families(rows_.layout)) region.fit(family, columns);
}

}  // namespace vbake
