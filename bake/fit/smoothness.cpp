#include "bake/fit/smoothness.h"

#include <numbers>

#include "bake/parallel.h"

namespace vbake {
namespace {

struct Strength {
  float doubt = 0;  // how many times its squared size in the last fit a term may truly have
  float most = 0;   // its greatest weight, as a multiple of its sites' mass
};

constexpr Strength kBendStrength{2.5F, 30};
constexpr Strength kStepStrength{10, 1};
constexpr double kEvenWeight = 3;
// SH differ where normals do, whatever the signals. Much more than this leaves curved parts noisy.
constexpr float kNormalChange = 0.01F;
constexpr float kFlatSize = 1e-8F;  // light that is as flat as this sets no limit

// The two are never added: which matters more depends on the sky's colour, and on that the fit must
// not depend.
glm::vec2 by_family(glm::vec4 v) { return {v[kWhiteSky] + v[kSkyPicture] + v[kOpen], v[kGroups]}; }

template <size_t N>
void add_springs(const Stencil<N>& stencil, double weight, std::span<double> stiffness) {
  size_t pair = 0;
  for (size_t i = 0; i < N; ++i) {
    for (size_t j = i + 1; j < N; ++j)
      stiffness[stencil.springs[pair++]] -= weight * stencil.weights[i] * stencil.weights[j];
  }
}

// A mean over the stencil's sites, each by its squared weight.
template <size_t N, class Value>
auto mean_over(const Stencil<N>& stencil, const Value& value_at) {
  decltype(value_at(0)) sum(0);
  for (size_t i = 0; i < N; ++i) {
    const float share = stencil.weights[i] * stencil.weights[i];
    sum += value_at(stencil.sites[i]) * static_cast<decltype(sum)>(share);
  }
  return sum;
}

// The square of a term, as a share of the light around it.
template <size_t N>
glm::vec2 measure_size(const Stencil<N>& stencil, const SiteMesh& mesh, const Evidence& evidence,
                       const SiteField& signals) {
  glm::vec4 sum(0);
  glm::vec3 turn(0);
  glm::vec4 importance(0);
  for (size_t i = 0; i < N; ++i) {
    sum += signals[stencil.sites[i]] * stencil.weights[i];
    turn += mesh.normals[stencil.sites[i]] * stencil.weights[i];
    importance += evidence.importance[stencil.sites[i]] / float{N};
  }
  glm::vec2 size = by_family(sum * sum * importance);
  const glm::vec4 level = signals[stencil.sites[0]];
  if (level[kWhiteSky] > 0) size.x += kNormalChange * glm::dot(turn, turn);
  return size;
}

template <size_t N>
void add_terms(const std::vector<Stencil<N>>& stencils, Strength strength, Family family,
               const SiteMesh& mesh, const Evidence& evidence, const SiteField& signals,
               std::span<double> stiffness) {
  std::vector<glm::vec2> sizes(stencils.size());
  parallel_for_batched(sizes.size(), [&](size_t s) {
    sizes[s] = measure_size(stencils[s], mesh, evidence, signals);
  });
  // One term may be small by chance, so half of its size is the mean of those around it.
  std::vector<glm::vec3> around(mesh.size(), glm::vec3(0, 0, 1e-20F));
  for (size_t s = 0; s < sizes.size(); ++s) {
    for (size_t i = 0; i < N; ++i) {
      const float weight = stencils[s].weights[i];
      around[stencils[s].sites[i]] += glm::vec3(sizes[s], 1) * (weight * weight);
    }
  }
  // The inverses of each site's noise, by family, and of its mass. Their means are harmonic ones,
  // so that a site that counts for little cannot drag one that counts for much.
  std::vector<glm::dvec3> inverses(mesh.size());
  parallel_for_batched(mesh.size(), [&](size_t site) {
    around[site] /= around[site].z;
    // A hat's mean has twice as many samples in it as least squares has for each site.
    const glm::vec2 noise = 2.0F * by_family(evidence.variances[site] * evidence.importance[site]);
    inverses[site] = glm::dvec3(1.0F / (noise + strength.most * kFlatSize), 1) /
                     std::max(evidence.masses[site], 1e-100);
  });
  std::vector<double> weights(stencils.size());
  parallel_for_batched(weights.size(), [&](size_t s) {
    const glm::vec2 nearby = mean_over(stencils[s], [&](size_t site) { return around[site]; });
    const glm::dvec3 inverse = mean_over(stencils[s], [&](size_t site) { return inverses[site]; });
    const glm::dvec2 limits =
        glm::dvec2(strength.doubt * (sizes[s] + nearby) / 2.0F) * glm::dvec2(inverse);
    const double limit =
        std::max(family != Family::kGroups ? limits.x : 0, family != Family::kSky ? limits.y : 0);
    weights[s] = 1 / (limit + inverse.z / strength.most);
  });
  for (size_t s = 0; s < weights.size(); ++s) add_springs(stencils[s], weights[s], stiffness);
}

struct TriangleSide {
  SpringEnds ends{};
  uint32_t triangle = 0;
  int side = 0;
};

// Adds the sides whose lower site is `site`, with those of one edge together.
void add_sides_from(const SiteMesh& mesh, const std::vector<bool>& is_fitted, uint32_t site,
                    std::vector<TriangleSide>& sides) {
  const size_t first = sides.size();
  for (const uint32_t t : mesh.triangles_of(site)) {
    for (int side = 0; side < 3 && is_fitted[t]; ++side) {
      const auto [low, high] =
          std::minmax({mesh.triangles[t][side], mesh.triangles[t][(side + 1) % 3]});
      if (low == site && high != site) sides.push_back({{low, high}, t, side});
    }
  }
  std::ranges::sort(std::span(sides).subspan(first), {},
                    [](const TriangleSide& s) { return std::pair(s.ends[1], s.triangle); });
}

}  // namespace

// Batches of sites list their edges side by side, and are then numbered in order.
SmoothnessPrior::SmoothnessPrior(const SiteMesh& mesh, const std::vector<bool>& is_fitted)
    : mesh_(mesh), sides_(mesh.triangles.size(), glm::uvec3(VB_NONE)) {
  std::vector<std::vector<TriangleSide>> batches((mesh.size() + kParallelBatchSize - 1) /
                                                 kParallelBatchSize);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    add_sides_from(mesh, is_fitted, static_cast<uint32_t>(site),
                   batches[site / kParallelBatchSize]);
  });
  std::vector<std::array<const TriangleSide*, 2>> hinges;
  hinges.reserve(3 * mesh.triangles.size() / 2);
  springs_.reserve(4 * mesh.triangles.size());
  for (const std::vector<TriangleSide>& sides : batches) {
    for (size_t i = 0; i < sides.size(); ++i) {
      if (i > 0 && sides[i].ends == sides[i - 1].ends) {
        hinges.push_back({&sides[i - 1], &sides[i]});
      } else {
        springs_.push_back(sides[i].ends);
      }
      sides_[sides[i].triangle][sides[i].side] = static_cast<uint32_t>(springs_.size() - 1);
    }
  }
  steps_.resize(springs_.size());
  parallel_for_batched(steps_.size(), [&](size_t s) {
    constexpr float kWeight = std::numbers::sqrt2_v<float> / 2;
    steps_[s] = {springs_[s], {kWeight, -kWeight}, {static_cast<uint32_t>(s)}};
  });
  bends_.resize(hinges.size());
  parallel_for_batched(hinges.size(), [&](size_t h) {
    const auto [first, second] = hinges[h];
    bends_[h] = make_bend(first->triangle, first->side, second->triangle, second->side);
  });
  std::erase_if(bends_, [](const Stencil<4>& bend) { return bend.sites[0] == bend.sites[1]; });
  for (Stencil<4>& bend : bends_) {
    bend.springs.back() = static_cast<uint32_t>(springs_.size());
    springs_.push_back({bend.sites[2], bend.sites[3]});
  }
}

// The change of slope across the edge ab, with its triangles abc and abd laid flat. It still lacks
// the spring from c to d, and is empty if it has no size.
Stencil<4> SmoothnessPrior::make_bend(uint32_t first, int first_side, uint32_t second,
                                      int second_side) const {
  const auto after = [](glm::uvec3 three, int side, int step) { return three[(side + step) % 3]; };
  const uint32_t a = mesh_.triangles[first][first_side];
  const uint32_t b = after(mesh_.triangles[first], first_side, 1);
  const uint32_t c = after(mesh_.triangles[first], first_side, 2);
  const uint32_t d = after(mesh_.triangles[second], second_side, 2);
  if (c == d || c == a || c == b || d == a || d == b) return {};
  const glm::dvec3 edge = mesh_.positions[b] - mesh_.positions[a];
  const auto along_and_height = [&](uint32_t site) {
    const glm::dvec3 offset = mesh_.positions[site] - mesh_.positions[a];
    const double along = glm::dot(offset, edge) / glm::dot(edge, edge);
    return std::pair(along, glm::length(offset - edge * along));
  };
  const auto [c_along, c_height] = along_and_height(c);
  const auto [d_along, d_height] = along_and_height(d);
  const double of_b = -(d_height * c_along + c_height * d_along);
  const glm::dvec4 raw(-(c_height + d_height) - of_b, of_b, d_height, c_height);
  if (!std::isnormal(glm::length(raw))) return {};
  const glm::vec4 weights = glm::normalize(raw);

  const bool starts_at_a = mesh_.triangles[second][second_side] == a;
  const uint32_t ad = after(sides_[second], second_side, starts_at_a ? 2 : 1);
  const uint32_t bd = after(sides_[second], second_side, starts_at_a ? 1 : 2);
  return {{a, b, c, d},
          {weights.x, weights.y, weights.z, weights.w},
          {sides_[first][first_side], after(sides_[first], first_side, 2), ad,
           after(sides_[first], first_side, 1), bd, VB_NONE}};
}

void SmoothnessPrior::add_even(const Evidence& evidence, std::span<double> stiffness) const {
  for (const Stencil<4>& bend : bends_) {
    const double inverse = mean_over(bend, [&](size_t site) { return 1 / evidence.masses[site]; });
    add_springs(bend, kEvenWeight / inverse, stiffness);
  }
}

void SmoothnessPrior::add_adapted(Family family, const Evidence& evidence, const SiteField& signals,
                                  std::span<double> stiffness) const {
  add_terms(bends_, kBendStrength, family, mesh_, evidence, signals, stiffness);
  add_terms(steps_, kStepStrength, family, mesh_, evidence, signals, stiffness);
}

}  // namespace vbake
