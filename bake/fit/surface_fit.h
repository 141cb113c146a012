#pragma once

#include "bake/fit/signals.h"
#include "bake/setup/survey.h"
#include "kernels/isa.h"

namespace vbake {

// What setup and the trace know of the seen surface.
struct SeenSurface {
  std::span<const TrianglePlan> plans;  // by triangle
  std::span<const kernel::FitSums> fit_sums;
};

// Solves for the rows whose interpolation best matches the light on the seen surface. `seen` holds
// each site's mean over its seen samples, and is overwritten by the fit, with no squares.
// `area` holds each site's area mean, and is overwritten too. Returns the variances of the fitted
// signals.
SiteField fit_surface(const SiteMesh& mesh, const SeenSurface& surface, glm::vec4 units,
                      const SiteRows& area, const SiteRows& seen, kernel::Isa isa);

}  // namespace vbake
