// No triangle joins two regions of the mesh, so each is fitted on its own. Most are small enough to
// stay in the cache, and the solver's memory is that of the largest.
#include "bake/fit/surface_fit.h"

#include "bake/fit/light_range.h"
#include "bake/fit/region_fit.h"
#include "bake/fit/stencils.h"
#include "bake/parallel.h"

namespace vbake {
namespace {

constexpr uint32_t kLeastRegionSize = 2048;

// Runs of whole islands, the largest first. Sites are numbered island by island.
std::vector<Range> cut_regions(const SiteMesh& mesh, std::span<const TrianglePlan> plans) {
  std::vector<uint32_t> reaches(mesh.size());
  for (size_t t = 0; t < plans.size(); ++t) {
    if (plans[t].seen == 0) continue;
    const glm::uvec3 sites = mesh.triangles[t];
    const auto [low, high] = std::minmax({sites.x, sites.y, sites.z});
    reaches[low] = std::max(reaches[low], high);
  }
  std::vector<Range> regions;
  for (uint32_t site = 0, first = 0, reach = 0; site < mesh.size(); ++site) {
    reach = std::max(reach, reaches[site]);
    if (reach > site || (site + 1 - first < kLeastRegionSize && site + 1 < mesh.size())) continue;
    first = regions.emplace_back(Range{first, site + 1 - first}).end();
  }
  std::ranges::sort(regions, std::greater(), &Range::count);
  return regions;
}

// A region that would keep one thread busy for too long has all threads to itself. The others
// have one each.
template <class Visit>
void for_each_region(std::span<const Range> regions, size_t sites, const Visit& visit) {
  const size_t large =
      std::max(sites / (2 * static_cast<size_t>(thread_count())), 2 * kSitesPerRun);
  for (; !regions.empty() && regions.front().count > large; regions = regions.subspan(1))
    visit(regions.front());
  parallel_for(regions.size(), [&](size_t region) { visit(regions[region]); });
}

}  // namespace

SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, glm::vec4 units,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa) {
  RegionFitter fitter(mesh, surface, pool_means(mesh, surface.plans, units, area, seen), seen, isa);
  for_each_region(cut_regions(mesh, surface.plans), mesh.size(),
                  [&](Range sites) { fitter.fit(sites); });
  const Pooled& fitted = fitter.fitted();
  SiteField variances = calibrate_variances(mesh, fitted.noise.variances, fitted.noise.draws);
  parallel_for_batched(mesh.size(), [&](size_t site) {
    keep_in_range(seen.layout, area[site], seen[site]);
    if (fitter.is_fitted(site))
      variances[site] *= share_left_by_range(fitted.means[site], variances[site], units);
  });
  return variances;
}

}  // namespace vbake
