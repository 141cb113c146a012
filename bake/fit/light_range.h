// Least squares overshoots beside a shadow, so a fitted row can hold light that cannot be.
#pragma once

#include "bake/fit/signals.h"

namespace vbake {

// Brings a fitted row back into range: no light is negative, and neither `ao` nor the light of a
// white sky is above 1. `mean` is the row before the fit. All SH coefficients of a channel are
// corrected alike, which keeps the outputs in step with each other.
void keep_in_range(const kernel::RowLayout& layout, const kernel::Vec4* mean, kernel::Vec4* row);

// The share of each signal's variance that keep_in_range leaves.
glm::vec4 share_left_by_range(glm::vec4 signals, glm::vec4 variances, glm::vec4 units);

}  // namespace vbake
