// How far another seed could move a bake's values. Each site's variance is taken as that of
// independent samples, which is more than Sobol points leave: the estimate errs on the high side.
#pragma once

#include <span>

#include "bake/settings/outputs.h"
#include "bake/vertex_data.h"
#include "kernels/transport/world.h"

namespace vbake {

// `bounced` has the columns of the lights, as they stand in `row` less the direct light.
SiteVariance estimate_variance(const kernel::RowLayout& layout, const kernel::Vec4* row,
                               const kernel::Vec4* bounced, float samples);

// For the surface fit's value. `samples` stays that of `seen`.
SiteVariance combine_variances(const SiteVariance& area, const SiteVariance& seen);

// With few seen samples, it is luck which of its two means a site follows. This goes from 1 for
// none towards 0 for many.
float chance_in_fit(float seen_samples);

// A site as some of a part's vertices.
struct SiteUse {
  uint32_t part = 0;
  uint32_t site = 0;
  uint32_t vertex = 0;  // one of them
  uint32_t count = 0;
};

std::vector<SiteUse> list_site_uses(std::span<const uint32_t> vertex_parts,
                                    std::span<const uint32_t> vertex_sites);

// `variances` has one for each use.
std::vector<PartNoise> sum_noise(std::span<const SiteUse> uses, std::span<const float> variances);

}  // namespace vbake
