// Estimates how much a bake's values would change with another seed. A site's variance is taken as
// that of independent samples, which is more than Sobol points leave: the estimate errs high.
#pragma once

#include <span>

#include "bake/settings/outputs.h"
#include "bake/vertex_data.h"
#include "kernels/transport/world.h"

namespace vbake {

// `bounced` holds only the row's columns for the sky picture and the light groups, without their
// direct light.
SiteVariance estimate_variance(const kernel::RowLayout& layout, const kernel::Vec4* row,
                               const kernel::Vec4* bounced, float samples);

// The variance of a site's fitted value, from those of its area mean and its seen mean. The
// result's `samples` is that of `seen`.
SiteVariance combine_variances(const SiteVariance& area, const SiteVariance& seen);

// With few seen samples, chance decides whether the fit follows a site's seen mean or its area
// mean. Returns the weight of that extra variance: 1 with no samples, and towards 0 with many.
float chance_in_fit(float seen_samples);

// The vertices of one part that share one site.
struct SiteUse {
  uint32_t part = 0;
  uint32_t site = 0;
  uint32_t vertex = 0;  // any one of those vertices
  uint32_t count = 0;
};

std::vector<SiteUse> list_site_uses(std::span<const uint32_t> vertex_parts,
                                    std::span<const uint32_t> vertex_sites);

// The noise of each part. `variances` has one entry for each of `uses`.
std::vector<PartNoise> sum_noise(std::span<const SiteUse> uses, std::span<const float> variances);

}  // namespace vbake
