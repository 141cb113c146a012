// How each output comes from a site's row.
#pragma once

#include <functional>
#include <set>

#include "bake/fit/noise.h"
#include "bake/settings/settings.h"

namespace vbake {

struct Recipe {
  std::vector<size_t> shape;
  std::function<void(const kernel::Vec4* row, const float* normal, float* out)> fill;
  // Of the noisiest of its values.
  std::function<float(const kernel::Vec4* row, const SiteVariance& site)> variance;
  bool is_normalized = false;
};

// By dataset, for all that is traced. Where the bounces are wanted one by one, their light follows
// the layout's columns.
std::map<std::string, Recipe> list_recipes(const Settings& settings,
                                           const kernel::RowLayout& layout,
                                           const std::vector<std::string>& groups);

}  // namespace vbake
