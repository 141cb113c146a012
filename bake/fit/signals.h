// A row's signals are four numbers that stand for all of its light, in the fit's choices and in
// estimates of noise: the light of a white sky, of a sky picture and of the groups, and `ao`.
#pragma once

#include "bake/fit/site_mesh.h"
#include "kernels/block.h"

namespace vbake {

enum Signal { kWhiteSky, kSkyPicture, kGroups, kOpen };

// One row for each site.
struct SiteRows {
  kernel::RowLayout layout{};
  std::span<kernel::Vec4> values;
  std::span<const kernel::SiteSamples> samples;

  kernel::Vec4* operator[](size_t site) const { return &values[site * layout.columns]; }
};

// What one way of sampling has found at each site, in multiples of a unit for each signal.
struct Signals {
  SiteField means;
  SiteField differences;  // between the two halves of the samples
  SiteField spreads;      // about the variance of one sample
};

// Units that make each signal about 1, so that lights of any brightness are treated alike.
glm::vec4 choose_units(const SiteRows& rows);

Signals read_signals(const SiteRows& rows, glm::vec4 units);

}  // namespace vbake
