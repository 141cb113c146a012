#include "bake/refine/probe_fit.h"

#include <bit>

#include "bake/fit/spring_system.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr float kProbeDamping = 0.02F;  // keeps a facet with one probe solvable
constexpr int kProbeFitSteps = 8;

struct HatMoments {
  glm::vec3 hats{0};
  glm::vec3 pairs{0};  // of each corner's hat and the next one's
  glm::mat3x4 light{0};
};

HatMoments sum_hat_moments(const Facet& facet) {
  HatMoments sums;
  for (const Probe& probe : facet.probes) {
    const glm::vec3 weights = probe.weight * probe.hats;
    sums.hats += weights;
    sums.pairs += weights * glm::vec3(probe.hats.y, probe.hats.z, probe.hats.x);
    sums.light += glm::outerProduct(probe.light, weights);
  }
  return sums;
}

void solve_values(SplitMesh& mesh, std::span<const uint32_t> probed,
                  std::span<const HatMoments> moments, kernel::Isa isa) {
  std::vector<double> masses(mesh.values.size());
  std::vector<glm::vec4> sums(masses.size());
  std::vector<SpringEnds> springs;
  std::vector<double> stiffness;
  for (size_t i = 0; i < probed.size(); ++i) {
    const glm::uvec3 sites = mesh.facets[probed[i]].sites;
    for (int c = 0; c < 3; ++c) {
      masses[sites[c]] += moments[i].hats[c];
      sums[sites[c]] += moments[i].light[c];
      if (moments[i].pairs[c] == 0 || sites[c] == sites[(c + 1) % 3]) continue;
      springs.push_back({sites[c], sites[(c + 1) % 3]});
      stiffness.push_back((kProbeDamping - 1) * moments[i].pairs[c]);
    }
  }
  std::vector<kernel::Vec4> values(masses.size());
  std::vector<kernel::Vec4> means(masses.size());
  for (size_t site = 0; site < masses.size(); ++site) {
    values[site] = std::bit_cast<kernel::Vec4>(mesh.values[site]);
    if (masses[site] > 0)
      means[site] = std::bit_cast<kernel::Vec4>(glm::vec4(glm::dvec4(sums[site]) / masses[site]));
  }
  // The solver scales by the largest of the values, so they must not all be zero.
  if (std::ranges::count(mesh.values, glm::vec4(0)) == std::ssize(values)) values = means;
  SpringSystem system(masses, springs, isa);
  system.set_stiffness(stiffness);
  system.solve({values}, kProbeFitSteps, means);
  std::ranges::transform(values, mesh.values.begin(),
                         [](kernel::Vec4 value) { return std::bit_cast<glm::vec4>(value); });
}

void pool_noise_by_part(SplitMesh& mesh, std::span<const uint32_t> probed,
                        std::span<const FacetError> errors) {
  std::vector<glm::dvec2> sums(mesh.usual_noise.size(), glm::dvec2(0, 1e-30));
  for (const uint32_t facet : probed)
    sums[mesh.part_of(mesh.facets[facet].source)] +=
        glm::dvec2(errors[facet].noise, errors[facet].weight);
  for (size_t part = 0; part < sums.size(); ++part)
    mesh.usual_noise[part] = static_cast<float>(sums[part].x / sums[part].y);
}

std::vector<SiteError> measure_sites(const SplitMesh& mesh, std::span<const uint32_t> probed,
                                     std::span<const HatMoments> moments,
                                     std::span<const FacetError> errors) {
  std::vector<SiteError> sites(mesh.values.size());
  for (size_t i = 0; i < probed.size(); ++i) {
    const Facet& facet = mesh.facets[probed[i]];
    const FacetError& error = errors[probed[i]];
    // A few probes may show no noise by chance, so their part's is the least that they have.
    const float usual = mesh.usual_noise[mesh.part_of(facet.source)];
    const float noise = std::max(error.noise, error.weight * (usual + kLeastProbeVariance)) /
                        static_cast<float>(facet.probes.size());
    const Residuals fitted(mesh, facet);
    for (int c = 0; c < 3; ++c) {
      glm::vec3 products(0);
      products[(c + 1) % 3] = moments[i].pairs[c];
      products[(c + 2) % 3] = moments[i].pairs[(c + 2) % 3];
      products[c] = moments[i].hats[c] - products.x - products.y - products.z;
      SiteError& site = sites[facet.sites[c]];
      site.residual += moments[i].light[c] - fitted.change(products);
      site.squared_hats += products[c];
      site.noise += products[c] * noise;
    }
  }
  return sites;
}

}  // namespace

FacetError measure_facet(const SplitMesh& mesh, const Facet& facet) {
  const Residuals residual_of(mesh, facet);
  FacetError error;
  for (const Probe& probe : facet.probes) {
    const glm::vec4 residual = residual_of(probe);
    const float square = probe.weight * glm::dot(residual, residual);
    const float noise = probe.weight * probe.noise;
    error.weight += probe.weight;
    error.squares += square;
    error.noise += noise;
    error.spread += (square - noise) * (square - noise) +
                    kLeastProbeVariance * kLeastProbeVariance * probe.weight * probe.weight;
  }
  return error;
}

FitErrors fit_to_probes(SplitMesh& mesh, kernel::Isa isa) {
  std::vector<uint32_t> probed;
  for (uint32_t facet = 0; facet < mesh.facets.size(); ++facet) {
    if (!mesh.facets[facet].probes.empty()) probed.push_back(facet);
  }
  std::vector<HatMoments> moments(probed.size());
  parallel_for_batched(probed.size(),
                       [&](size_t i) { moments[i] = sum_hat_moments(mesh.facets[probed[i]]); });
  solve_values(mesh, probed, moments, isa);

  FitErrors errors{std::vector<FacetError>(mesh.facets.size()), {}};
  parallel_for_batched(probed.size(), [&](size_t i) {
    errors.facets[probed[i]] = measure_facet(mesh, mesh.facets[probed[i]]);
  });
  pool_noise_by_part(mesh, probed, errors.facets);
  errors.sites = measure_sites(mesh, probed, moments, errors.facets);
  return errors;
}

}  // namespace vbake
