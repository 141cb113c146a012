#pragma once

#include "bake/scene/mesh.h"

namespace vbake {

// Solves for the rows whose interpolation best matches the light on the seen surface. `means` holds
// each site's mean over its seen samples, and is overwritten by the fit. `area` holds each site's
// area mean, which took about `area_samples` samples.
void fit_surface(const kernel::RowLayout& layout, std::span<const kernel::FitSums> fit_sums,
                 std::span<const glm::vec3> normals, double area_samples,
                 std::span<const kernel::Vec4> area, std::span<kernel::Vec4> means);

// The greatest weight that a seen mean of `samples` samples can get against the area mean.
double max_seen_weight(double samples);

}  // namespace vbake
