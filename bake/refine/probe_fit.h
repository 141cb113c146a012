// The least-squares fit of the sites' values to the probes, and what it leaves.
#pragma once

#include "bake/refine/split_mesh.h"

namespace vbake {

// A few probes that all agree may only have missed rare paths.
inline constexpr float kLeastProbeVariance = 3e-4F;

// Sums over a facet's probes, each by its weight.
struct FacetError {
  float weight = 0;
  float squares = 0;  // of the residuals
  float noise = 0;    // how much of `squares` the probes' own noise explains
  float spread = 0;   // the variance of squares - noise

  float excess() const { return squares - noise; }
};

// Sums over the probes around a site, each by its weight and the site's hat function.
struct SiteError {
  glm::vec4 residual{0};
  float squared_hats = 0;
  float noise = 0;  // the variance of `residual`, roughly

  float variance() const {
    return squared_hats > 0 ? noise / squared_hats / squared_hats : HUGE_VALF;
  }
};

struct FitErrors {
  std::vector<FacetError> facets;
  std::vector<SiteError> sites;
};

FacetError measure_facet(const SplitMesh& mesh, const Facet& facet);

// Improves the mesh's values and its usual_noise.
FitErrors fit_to_probes(SplitMesh& mesh, kernel::Isa isa);

// Gives the residuals of a facet's probes.
class Residuals {
 public:
  Residuals(const SplitMesh& mesh, const Facet& facet)
      : corners_(mesh.values[facet.sites.x], mesh.values[facet.sites.y],
                 mesh.values[facet.sites.z]),
        least_variance_(kLeastProbeVariance +
                        kShareOfUsualNoise * mesh.usual_noise[mesh.part_of(facet.source)]) {}

  glm::vec4 operator()(const Probe& probe) const { return probe.light - corners_ * probe.hats; }

  // How the fitted light changes with the barycentrics.
  glm::vec4 change(glm::vec3 hats) const { return corners_ * hats; }

  // The variance that a probe adds to a sum of residuals. Its own two halves can agree by chance,
  // and a residual can be small for having been fitted, so each counts half. Neither shows rare
  // paths that the probe has missed, which the rest of its part does.
  float variance_of(const Probe& probe, glm::vec4 residual) const {
    return probe.weight * probe.weight *
           std::max((kOfHalves * probe.noise + glm::dot(residual, residual)) / 2, least_variance_);
  }

 private:
  static constexpr float kOfHalves = 0.7F;  // stratified halves differ more than their sum errs
  static constexpr float kShareOfUsualNoise = 0.4F;

  glm::mat3x4 corners_;
  float least_variance_;
};

}  // namespace vbake
