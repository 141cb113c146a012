#include "bake/fit/signals.h"

#include "bake/parallel.h"
#include "kernels/transport/sh.h"

namespace vbake {
namespace {

using kernel::Vec4;

// Of a signal in its units, so that squares and their sums stay finite.
constexpr float kLimit = 1e7F;

float mean_of_colors(Vec4 light) { return (light.x + light.y + light.z) / 3; }

// `lights` is the sky picture's column, or else the first group's.
glm::vec4 signals_of(const kernel::RowLayout& layout, Vec4 transfer, const Vec4* lights) {
  glm::vec4 signals(mean_of_colors(transfer) / VB_SH_CONSTANT, 0, 0, transfer.w / VB_SH_CONSTANT);
  if (layout.sky != VB_NONE) signals[kSkyPicture] = mean_of_colors(*lights++);
  for (const Vec4 light : std::span(lights, layout.groups))
    signals[kGroups] += mean_of_colors(light);
  return signals;
}

glm::vec4 means_of(const SiteRows& rows, size_t site) {
  return signals_of(rows.layout, rows[site][0], rows[site] + rows.layout.coefficients);
}

// A sample of `ao` or of a white sky lies from 0 to 1, which bounds its variance. The lights'
// columns hold their mean squares.
glm::dvec4 spreads_of(const SiteRows& rows, size_t site) {
  const glm::dvec4 means = means_of(rows, site);
  glm::dvec4 squares = means;
  squares[kSkyPicture] = rows.layout.sky != VB_NONE ? rows[site][rows.layout.sky].w : 0;
  squares[kGroups] = 0;
  for (const Vec4 light : std::span(rows[site] + rows.layout.first_group, rows.layout.groups))
    squares[kGroups] += light.w;
  // The squares leave out the products of a path's lights, so their spread has a floor.
  const glm::dvec4 least = squares * glm::dvec4(0, 0.02, 0.02, 0);
  return glm::max(glm::max(squares - means * means, least), 0.0);
}

}  // namespace

SignalSum sum_signals(const kernel::RowLayout& layout, std::span<const Vec4> rows,
                      std::span<const float> weights) {
  SignalSum sum;
  for (size_t site = 0; site < rows.size() / layout.columns; ++site) {
    const Vec4* row = &rows[site * layout.columns];
    const double weight = weights.empty() ? 1 : weights[site];
    sum += {glm::dvec4(glm::abs(signals_of(layout, row[0], row + layout.coefficients))) * weight,
            weight};
  }
  return sum;
}

SignalLevels choose_levels(const SignalSum& over_sites, const SignalSum& over_seen_area) {
  const glm::dvec4 units = glm::max(over_sites.signals / over_sites.weight, 1e-12);
  const glm::dvec4 seen = over_seen_area.signals / (over_seen_area.weight + 1e-100);
  return {units, glm::min(seen / units, double{kLimit})};
}

glm::vec4 read_means(const SiteRows& rows, size_t site, glm::vec4 units) {
  return glm::clamp(means_of(rows, site) / units, -kLimit, kLimit);
}

Signals read_signals(const SiteRows& rows, glm::vec4 units) {
  const size_t sites = rows.samples.size();
  Signals signals{SiteField(sites), SiteField(sites), SiteField(sites)};
  parallel_for_batched(sites, [&](size_t site) {
    const Vec4* differences = rows[site] + rows.layout.first_difference;
    signals.means[site] = read_means(rows, site, units);
    signals.differences[site] = glm::clamp(
        signals_of(rows.layout, differences[0], differences + 1) / units, -kLimit, kLimit);
    signals.spreads[site] = glm::min(spreads_of(rows, site) / glm::dvec4(units) / glm::dvec4(units),
                                     double{kLimit} * kLimit);
  });
  return signals;
}

}  // namespace vbake
