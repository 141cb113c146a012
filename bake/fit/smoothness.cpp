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
void add_terms(const StencilList<N>& stencils, Strength strength, Family family,
               const SiteMesh& mesh, const Evidence& evidence, const SiteField& signals,
               std::span<double> stiffness) {
  const auto sizes = std::make_unique_for_overwrite<glm::vec2[]>(stencils.size());
  // One term may be small by chance, so half of its size is the mean of those around it.
  std::vector<glm::vec3> around(mesh.size(), glm::vec3(0, 0, 1e-20F));
  stencils.for_each([&](size_t s, const Stencil<N>& stencil) {
    sizes[s] = measure_size(stencil, mesh, evidence, signals);
    for (size_t i = 0; i < N; ++i)
      around[stencil.sites[i]] +=
          glm::vec3(sizes[s], 1) * (stencil.weights[i] * stencil.weights[i]);
  });
  // The inverses of each site's noise, by family, and of its mass. Their means are harmonic ones,
  // so that a site that counts for little cannot drag one that counts for much.
  const auto inverses = std::make_unique_for_overwrite<glm::dvec3[]>(mesh.size());
  parallel_for_batched(mesh.size(), [&](size_t site) {
    around[site] /= around[site].z;
    // A hat's mean has twice as many samples in it as least squares has for each site.
    const glm::vec2 noise = 2.0F * by_family(evidence.variances[site] * evidence.importance[site]);
    inverses[site] = glm::dvec3(1.0F / (noise + strength.most * kFlatSize), 1) /
                     std::max(evidence.masses[site], 1e-100);
  });
  stencils.for_each([&](size_t s, const Stencil<N>& stencil) {
    const glm::vec2 nearby = mean_over(stencil, [&](size_t site) { return around[site]; });
    const glm::dvec3 inverse = mean_over(stencil, [&](size_t site) { return inverses[site]; });
    const glm::dvec2 limits =
        glm::dvec2(strength.doubt * (sizes[s] + nearby) / 2.0F) * glm::dvec2(inverse);
    const double limit =
        std::max(family != Family::kGroups ? limits.x : 0, family != Family::kSky ? limits.y : 0);
    add_springs(stencil, 1 / (limit + inverse.z / strength.most), stiffness);
  });
}

// Gives each stencil a new spring, between its last two sites.
template <size_t N>
void add_last_springs(std::vector<std::vector<Stencil<N>>>& runs,
                      std::vector<SpringEnds>& springs) {
  std::vector<size_t> firsts{springs.size()};
  for (const auto& run : runs) firsts.push_back(firsts.back() + run.size());
  springs.resize(firsts.back());
  parallel_for(runs.size(), [&](size_t run) {
    size_t spring = firsts[run];
    for (Stencil<N>& stencil : runs[run]) {
      springs[spring] = {stencil.sites[N - 2], stencil.sites[N - 1]};
      stencil.springs.back() = static_cast<uint32_t>(spring++);
    }
  });
}

struct TriangleSide {
  SpringEnds ends{};
  uint32_t triangle = 0;
  int side = 0;
};

// Adds the sides whose lower site is `site`, with those of one edge together.
void add_sides_from(const SiteMesh& mesh, uint32_t site, std::vector<TriangleSide>& sides) {
  const size_t first = sides.size();
  for (const uint32_t t : mesh.triangles_of(site)) {
    for (int side = 0; side < 3; ++side) {
      const auto [low, high] =
          std::minmax({mesh.triangles[t][side], mesh.triangles[t][(side + 1) % 3]});
      if (low == site && high != site) sides.push_back({{low, high}, t, side});
    }
  }
  std::ranges::sort(std::span(sides).subspan(first), {},
                    [](const TriangleSide& s) { return std::pair(s.ends[1], s.triangle); });
}

}  // namespace

// Each run of sites lists the edges that start in it. Their springs are numbered run by run: first
// those along the edges, and then those across them.
SmoothnessPrior::SmoothnessPrior(const SiteMesh& mesh)
    : mesh_(mesh), sides_(mesh.triangles.size(), glm::uvec3(VB_NONE)) {
  const size_t runs = (mesh.size() + kSitesPerRun - 1) / kSitesPerRun;
  std::vector<std::vector<TriangleSide>> sides(runs);
  std::vector<std::vector<Stencil<2>>> steps(runs);
  parallel_for(runs, [&](size_t run) {
    sides[run].reserve(6 * std::min(kSitesPerRun, mesh.size()));
    for (size_t site = run * kSitesPerRun; site < std::min((run + 1) * kSitesPerRun, mesh.size());
         ++site)
      add_sides_from(mesh, static_cast<uint32_t>(site), sides[run]);
    steps[run].reserve(sides[run].size() * 2 / 3);
    constexpr float kWeight = std::numbers::sqrt2_v<float> / 2;
    for (const TriangleSide& side : sides[run]) {
      if (steps[run].empty() || steps[run].back().sites != side.ends)
        steps[run].push_back({side.ends, {kWeight, -kWeight}, {}});
    }
  });
  springs_.reserve(3 * mesh.triangles.size());
  add_last_springs(steps, springs_);
  parallel_for(runs, [&](size_t run) {
    auto step = steps[run].begin();
    for (const TriangleSide& side : sides[run]) {
      if (step->sites != side.ends) ++step;
      sides_[side.triangle][side.side] = step->springs[0];
    }
  });

  std::vector<std::vector<Stencil<4>>> bends(runs);
  parallel_for(runs, [&](size_t run) {
    bends[run].reserve(sides[run].size() - steps[run].size());
    for (size_t i = 1; i < sides[run].size(); ++i) {
      const TriangleSide& first = sides[run][i - 1];
      const TriangleSide& second = sides[run][i];
      if (first.ends != second.ends) continue;
      const Stencil<4> bend = make_bend(first.triangle, first.side, second.triangle, second.side);
      if (bend.sites[0] != bend.sites[1]) bends[run].push_back(bend);
    }
  });
  add_last_springs(bends, springs_);
  steps_ = StencilList<2>(std::move(steps));
  bends_ = StencilList<4>(std::move(bends));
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
  bends_.for_each([&](size_t /*index*/, const Stencil<4>& bend) {
    const double inverse = mean_over(bend, [&](size_t site) { return 1 / evidence.masses[site]; });
    add_springs(bend, kEvenWeight / inverse, stiffness);
  });
}

void SmoothnessPrior::add_adapted(Family family, const Evidence& evidence, const SiteField& signals,
                                  std::span<double> stiffness) const {
  add_terms(bends_, kBendStrength, family, mesh_, evidence, signals, stiffness);
  add_terms(steps_, kStepStrength, family, mesh_, evidence, signals, stiffness);
}

}  // namespace vbake
