// The noise of a bake's outputs, from that of its sites.
#pragma once

#include <span>

#include "bake/fit/signals.h"
#include "bake/settings/outputs.h"
#include "bake/vertex_data.h"

namespace vbake {

// The variances in a site's row, from those of its signals. `units` are the signals'.
SiteVariance variance_of_row(const kernel::RowLayout& layout, const kernel::Vec4* row,
                             glm::vec4 variances, glm::vec4 units);

// What the variances in a row would be at most, if its samples were independent. One bake holds too
// few draws of noise to measure that of a part's mean, so that is bounded by these.
// `bounced` holds only the row's columns for the sky picture and the light groups, without their
// direct light.
SiteVariance bound_variance(const kernel::RowLayout& layout, const kernel::Vec4* row,
                            const kernel::Vec4* bounced, float samples);

// The vertices of one part that share one site.
struct SiteUse {
  uint32_t part = 0;
  uint32_t site = 0;
  uint32_t vertex = 0;  // any one of those vertices
  uint32_t count = 0;
};

std::vector<SiteUse> list_site_uses(std::span<const uint32_t> vertex_parts,
                                    std::span<const uint32_t> vertex_sites);

// The noise of each part. `variances` and `bounds` have one entry for each of `uses`.
std::vector<PartNoise> sum_noise(std::span<const SiteUse> uses, std::span<const float> variances,
                                 std::span<const float> bounds);

}  // namespace vbake
