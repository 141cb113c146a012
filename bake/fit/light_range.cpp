#include "bake/fit/light_range.h"

#include "kernels/transport/sh.h"

namespace vbake {
namespace {

using kernel::Vec4;

// A dark vertex would lose one colour before the others, and show a vivid hue. So its colours are
// blended towards the mean's, at their own brightness, until each has this share of the mean's.
constexpr float kLeastShareOfHue = 0.6F;

// The first of the columns holds the light, and any others its further SH coefficients.
void keep_hue(const Vec4* mean, std::span<Vec4> columns) {
  const glm::vec3 fitted = from_kernel(kernel::rgb_of(columns[0]));
  const glm::vec3 before = glm::max(from_kernel(kernel::rgb_of(mean[0])), 0.0F);
  const float brightness = fitted.x + fitted.y + fitted.z;
  const float dimming = std::max(brightness, 0.0F) / (before.x + before.y + before.z + 1e-30F);
  // A vertex that is brighter than its mean has its light from its neighbours, in their hue.
  const glm::vec3 target = before * std::min(dimming, 1.0F);
  float blend = brightness > 0 ? 0 : 1;
  for (int c = 0; c < 3; ++c) {
    const float lacking = kLeastShareOfHue * target[c] - fitted[c];
    if (lacking > 0) blend = std::max(blend, lacking / (target[c] - fitted[c]));
  }
  for (size_t c = 0; c < columns.size() && blend > 0; ++c) {
    columns[c] = kernel::with_w(kernel::rgb_of(columns[c]) * (1 - blend) +
                                    kernel::rgb_of(mean[c]) * (blend * std::min(dimming, 1.0F)),
                                columns[c].w);
  }
}

float factor_into_range(float first_coefficient) {
  // Least squares magnifies rounding, which must not keep an open surface from 1.
  if (first_coefficient > 0.9999F * VB_SH_CONSTANT) return VB_SH_CONSTANT / first_coefficient;
  return first_coefficient > 0 ? 1 : 0;
}

}  // namespace

void keep_in_range(const kernel::RowLayout& layout, const Vec4* mean, Vec4* row) {
  keep_hue(mean, {row, layout.coefficients});
  const Vec4 factors{factor_into_range(row[0].x), factor_into_range(row[0].y),
                     factor_into_range(row[0].z), factor_into_range(row[0].w)};
  for (uint32_t c = 0; c < layout.coefficients; ++c) row[c] = row[c] * factors;
  if (layout.sky != VB_NONE) row[layout.sky] = row[layout.sky] * factors;
  for (uint32_t c = layout.coefficients; c < layout.first_group + layout.groups; ++c) {
    keep_hue(mean + c, {row + c, 1});
    row[c] = {std::max(row[c].x, 0.0F), std::max(row[c].y, 0.0F), std::max(row[c].z, 0.0F), 0};
  }
}

// The curve is close to that of a clamped normal variable: a third at the limit, and a tenth one
// deviation beyond it.
glm::vec4 share_left_by_range(glm::vec4 signals, glm::vec4 variances, glm::vec4 units) {
  glm::vec4 beyond = -signals;
  for (const Signal signal : {kWhiteSky, kOpen})
    beyond[signal] = std::max(beyond[signal], signals[signal] - 1 / units[signal]);
  const glm::vec4 x =
      glm::clamp(beyond / glm::sqrt(variances + 1e-30F) + 0.4F, -100.0F, 100.0F) / 1.1F;
  return 0.5F - 0.5F * x / glm::sqrt(1.0F + x * x);
}

}  // namespace vbake
