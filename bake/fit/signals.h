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

// A weighted sum of the signals' sizes over some sites.
struct SignalSum {
  glm::dvec4 signals{0};
  double weight = 0;

  void operator+=(const SignalSum& other) {
    signals += other.signals;
    weight += other.weight;
  }
};

// With no `weights`, each row counts 1.
SignalSum sum_signals(const kernel::RowLayout& layout, std::span<const kernel::Vec4> rows,
                      std::span<const float> weights);

// All that one region's fit knows of the light in the others.
struct SignalLevels {
  // These make each signal about 1, so that lights of any brightness are treated alike.
  glm::vec4 units{1};
  glm::vec4 seen{0};  // the mean over the seen surface, in those units
};

SignalLevels choose_levels(const SignalSum& over_sites, const SignalSum& over_seen_area);

glm::vec4 read_means(const SiteRows& rows, size_t site, glm::vec4 units);
Signals read_signals(const SiteRows& rows, glm::vec4 units);

}  // namespace vbake
