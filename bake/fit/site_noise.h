// How much each site's signals would change with another seed. The difference between the two
// halves of a site's samples is one draw of its noise, stratification and all. One draw says
// little, so the draws around a site set the scale of a model that says which sites are the
// noisier.
#pragma once

#include "bake/fit/signals.h"

namespace vbake {

// Scales the variances of `model` so that they agree with the draws of noise around each site.
SiteField calibrate_variances(const SiteMesh& mesh, SiteField model, const SiteField& draws);

struct MeanNoise {
  SiteField draws;
  SiteField variances;
};

// The noise of the sites' means. `spreads` are the variances of single samples.
MeanNoise measure_noise_of_means(const SiteMesh& mesh, const SiteField& spreads,
                                 std::span<const kernel::SiteSamples> samples,
                                 SiteField differences);

}  // namespace vbake
