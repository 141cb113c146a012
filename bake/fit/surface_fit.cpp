#include "bake/fit/surface_fit.h"

#include "bake/fit/least_squares.h"
#include "bake/fit/light_range.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

// Which points count as seen, and how far the prior reaches, depend on the samples. That adds noise
// which the draws do not carry: another seed may take a site a different share of the way from its
// fallback to its fitted value. The variance of that share was measured, and falls with samples.
glm::vec4 variance_of_choices(const Pooled& pooled, size_t site, glm::vec4 fitted,
                              float seen_samples) {
  const glm::vec4 step = fitted - pooled.fallbacks[site];
  return glm::max(step * step - pooled.fallback_variances[site], 0.0F) *
         (0.1F / (1 + seen_samples / 16));
}

}  // namespace

SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, const SignalLevels& levels,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa) {
  Pooled pooled = pool_means(mesh, surface.plans, levels, area, seen);
  const std::vector<double> masses = solve_least_squares(mesh, surface, pooled, seen, isa);
  SiteField variances = calibrate_variances(mesh, pooled.noise.variances, pooled.noise.draws);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    keep_in_range(seen.layout, area[site], seen[site]);
    if (masses[site] > 0)
      variances[site] *= share_left_by_range(pooled.means[site], variances[site], levels.units);
    variances[site] += variance_of_choices(pooled, site, read_means(seen, site, levels.units),
                                           seen.samples[site].count);
  });
  return variances;
}

}  // namespace vbake
