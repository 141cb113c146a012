// The noise of a bake's outputs, from that of its sites.
#pragma once

#include <span>

#include "bake/fit/signals.h"
#include "bake/settings/outputs.h"
#include "bake/vertex_data.h"

namespace vbake {

// For each site, the variance that its open directions would have if all were open. Its signals
// then have no noise, but a few samples still lean to one side, and more so where the surface
// curves.
std::vector<float> measure_lean_variances(const SiteMesh& mesh, const SiteRows& area,
                                          const SiteRows& seen);

// The variances in a site's row, from those of its signals and its lean. `units` are the signals'.
SiteVariance variance_of_row(const kernel::RowLayout& layout, const kernel::Vec4* row,
                             glm::vec4 variances, glm::vec4 units, float lean);

// What the variances in a row would be at most, if its samples were independent. One bake holds too
// few draws of noise to measure that of a part's mean, so that is bounded by these.
// `bounced` holds only the row's columns for the sky picture and the light groups, without their
// direct light.
SiteVariance bound_variance(const kernel::RowLayout& layout, const kernel::Vec4* row,
                            const kernel::Vec4* bounced, float samples);

// A part's vertices that share a site share its noise, so the first of them stands for all.
struct SiteUse {
  uint32_t part = 0;
  uint32_t count = 0;  // of the vertices that this one stands for
};

// Returns one for each vertex.
std::vector<SiteUse> list_site_uses(std::span<const uint32_t> vertex_parts,
                                    std::span<const uint32_t> vertex_sites);

// The noise of each part, from each vertex's deviation and the bound on its variance.
std::vector<PartNoise> sum_part_noise(const Output& output, std::span<const SiteUse> uses,
                                      std::span<const float> deviations,
                                      std::span<const float> bounds);

}  // namespace vbake
