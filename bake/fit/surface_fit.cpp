#include "bake/fit/surface_fit.h"

#include "bake/fit/least_squares.h"
#include "bake/fit/light_range.h"
#include "bake/parallel.h"

namespace vbake {

SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, const SignalLevels& levels,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa) {
  Pooled pooled = pool_means(mesh, surface.plans, levels, area, seen);
  const std::vector<double> masses = solve_least_squares(mesh, surface, pooled, seen, isa);
  SiteField variances = calibrate_variances(mesh, pooled.noise.variances, pooled.noise.draws);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    keep_in_range(seen.layout, area[site], seen[site]);
    if (masses[site] > 0)
      variances[site] *= share_left_by_range(pooled.means[site], variances[site], levels.units);
  });
  return variances;
}

}  // namespace vbake
