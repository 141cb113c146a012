#pragma once

#include "bake/fit/signals.h"
#include "bake/setup/survey.h"
#include "kernels/isa.h"

namespace vbake {

// What setup and the trace know of a region's seen surface, by triangle.
struct SeenSurface {
  std::vector<TrianglePlan> plans;
  std::vector<const kernel::FitSums*> fit_sums;  // null where no sample was kept
};

// Solves for the rows whose interpolation best matches the light on a region's seen surface. `seen`
// holds each site's mean over its seen samples, and is overwritten by the fit, with no squares.
// `area` holds each site's area mean, and is overwritten too. Returns the variances of the fitted
// signals.
SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, const SignalLevels& levels,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa);

}  // namespace vbake
