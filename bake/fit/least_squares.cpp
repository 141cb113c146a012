// Least squares over the seen surface (after Kavan, Bargteil and Sloan 2011). The normal equations
// are written as each site's mass and springs between sites. Least squares alone makes the springs
// negative, which sharpens; the prior in smoothness.h stiffens them against noise. The prior is
// adapted to the four signals alone. One matrix then serves all columns of a Family, so that sums
// of them are fitted as they are.
#include "bake/fit/least_squares.h"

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

// Glm's vectors are not aligned as the solver's are.
std::vector<Vec4> to_aligned(const SiteField& field) {
  std::vector<Vec4> aligned(field.size());
  std::ranges::transform(field, aligned.begin(),
                         [](glm::vec4 v) { return std::bit_cast<Vec4>(v); });
  return aligned;
}

// In the order of their first corners.
std::vector<uint32_t> list_seen_triangles(const SiteMesh& mesh,
                                          std::span<const TrianglePlan> plans) {
  std::vector<uint32_t> triangles;
  for (uint32_t site = 0; site < mesh.size(); ++site) {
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

// The prior and the system of a region's seen triangles.
class LeastSquares {
 public:
  LeastSquares(const SiteMesh& region, const SeenSurface& surface,
               std::span<const uint32_t> seen_triangles, Pooled& pooled, kernel::Isa isa)
      : pooled_(pooled),
        mesh_(region, seen_triangles),
        prior_(mesh_),
        evidence_{std::vector<double>(mesh_.size()), pooled.noise.variances, pooled.importance},
        least_squares_(prior_.springs().size()),
        draws_(pooled.noise.draws),
        first_look_(pooled.means),
        means_(to_aligned(first_look_)) {
    for (size_t t = 0; t < seen_triangles.size(); ++t)
      add_triangle(t, surface.plans[seen_triangles[t]], surface.fit_sums[seen_triangles[t]]);
    system_.emplace(evidence_.masses, prior_.springs(), isa);
    std::vector<double> stiffness = least_squares_;
    prior_.add_even(evidence_, stiffness);
    system_->set_stiffness(stiffness);
    improve(first_look_);
  }

  // Iteratively reweighted least squares: each fit of the signals sets the prior for the next.
  void fit(Family family, std::vector<uint32_t> columns, const SiteRows& rows) {
    SiteField signals = first_look_;
    std::vector<double> stiffness;
    for (int round = 1; round <= kRounds; ++round) {
      stiffness = least_squares_;
      prior_.add_adapted(family, evidence_, signals, stiffness);
      system_->set_stiffness(stiffness);
      if (round < kRounds) improve(signals);
    }
    // The draws of noise go through the very same map as the light, in a column that is free.
    const uint32_t spare = columns.emplace_back(rows.layout.first_difference);
    parallel_for_batched(
        mesh_.size(), [&](size_t site) { rows[site][spare] = std::bit_cast<Vec4>(draws_[site]); });
    system_->solve({rows.values, rows.layout.columns, columns}, kFinalSteps);
    if (family == Family::kBoth) return;

    const std::vector<float> mass_shares = system_->list_mass_shares();
    parallel_for_batched(mesh_.size(), [&](size_t site) {
      // The sky comes first, and the groups then replace their own signal.
      const auto keep = [&](glm::vec4 value, SiteField& field) {
        if (family == Family::kSky) field[site] = value;
        field[site][kGroups] = value[kGroups];
      };
      keep(signals[site], pooled_.means);
      keep(evidence_.variances[site] * mass_shares[site], pooled_.noise.variances);
      keep(std::bit_cast<glm::vec4>(rows[site][spare]), pooled_.noise.draws);
    });
  }

  const std::vector<double>& masses() const { return evidence_.masses; }

 private:
  // A triangle's share of the Gram matrix of the hat functions. As far as the seen means are
  // trusted, it is that of the very samples that were taken, so that linear light is fitted
  // exactly. The rest is its mean.
  void add_triangle(size_t t, const TrianglePlan& plan, const kernel::FitSums* taken) {
    const glm::uvec3 sites = mesh_.triangles[t];
    const double trust =
        (double{pooled_.trust[sites.x]} + pooled_.trust[sites.y] + pooled_.trust[sites.z]) / 3;
    // A few samples can show neither a slope nor their own noise, so they are not sharpened.
    const double enough =
        std::min({pooled_.samples[sites.x], pooled_.samples[sites.y], pooled_.samples[sites.z]}) /
        kFewSamples;
    const double sharpening = (1 - kDamping) * (1 - 1 / (1 + enough * enough));
    const auto add = [&](double weight, const kernel::FitSums& sums) {
      for (size_t corner = 0; corner < 3; ++corner) {
        const auto index = static_cast<glm::length_t>(corner);
        evidence_.masses[sites[index]] += weight * sums.hats[corner];
        if (const uint32_t spring = prior_.springs_of(t)[index]; spring != VB_NONE)
          least_squares_[spring] -= weight * sharpening * sums.pairs[corner];
      }
    };
    constexpr kernel::FitSums kTwelveEvenSamples{0, 0, {4, 4, 4}, {1, 1, 1}};
    const double seen_area = plan.seen * mesh_.area(t);
    add(std::max((1 - trust) * seen_area / 12, 1e-40), kTwelveEvenSamples);
    if (taken != nullptr) add(trust * taken->weight, *taken);
  }

  void improve(SiteField& signals) const {
    std::vector<Vec4> rows = to_aligned(signals);
    system_->solve({rows}, kStepsPerRound, means_);
    std::ranges::transform(rows, signals.begin(),
                           [](Vec4 v) { return std::bit_cast<glm::vec4>(v); });
  }

  Pooled& pooled_;
  SiteMesh mesh_;
  SmoothnessPrior prior_;
  Evidence evidence_;
  std::vector<double> least_squares_;
  SiteField draws_;
  SiteField first_look_;
  std::vector<Vec4> means_;
  std::optional<SpringSystem> system_;
};

}  // namespace

std::vector<double> solve_least_squares(const SiteMesh& mesh, const SeenSurface& surface,
                                        Pooled& pooled, const SiteRows& rows, kernel::Isa isa) {
  LeastSquares system(mesh, surface, list_seen_triangles(mesh, surface.plans), pooled, isa);
  for (const auto& [family, columns] : list_families(rows.layout))
    system.fit(family, columns, rows);
  return system.masses();
}

}  // namespace vbake
