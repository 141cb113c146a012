#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// The rows whose interpolation best matches the seen surface.
// `means` has each site's mean over its seen samples, and becomes the fit. `area` has its area
// mean, of about `area_samples`.
void fit_surface(const kernel::RowLayout& layout, std::span<const kernel::FitSums> fit_sums,
                 std::span<const glm::vec3> normals, double area_samples,
                 std::span<const kernel::Vec4> area, std::span<kernel::Vec4> means);

// The greatest weight that a seen mean of so many samples gets against its area mean.
double most_trust_in_seen(double samples);

}  // namespace vbake
