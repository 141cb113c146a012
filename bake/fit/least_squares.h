#pragma once

#include "bake/fit/pooled_means.h"
#include "bake/fit/surface_fit.h"

namespace vbake {

// Replaces a region's rows, and its pooled means and noise, with those of the fit. Returns each
// site's mass. A site that nothing sees has none, and keeps its mean.
std::vector<double> solve_least_squares(const SiteMesh& mesh, const SeenSurface& surface,
                                        Pooled& pooled, const SiteRows& rows, kernel::Isa isa);

}  // namespace vbake
