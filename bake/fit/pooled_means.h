#pragma once

#include "bake/fit/site_noise.h"
#include "bake/setup/survey.h"

namespace vbake {

// Each site's seen mean and area mean, pooled into one.
struct Pooled {
  std::vector<float> trust;  // the weight of the seen mean
  std::vector<float> samples;
  SiteField means;
  MeanNoise noise;
  SiteField importance;
  // What a site would keep if none of the fit's choices went its way: the area mean where some of
  // its surface may be hidden, and else the pooled one.
  SiteField fallbacks;
  SiteField fallback_variances;  // 0 for an area mean, whose noise does come through by chance
};

// Puts the pooled rows in both `area_rows` and `seen_rows`, with no squares.
Pooled pool_means(const SiteMesh& mesh, std::span<const TrianglePlan> plans,
                  const SignalLevels& levels, const SiteRows& area_rows, const SiteRows& seen_rows);

}  // namespace vbake
