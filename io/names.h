#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/bad_input.h"

namespace vbake {

// Throws BadInput, listing `names`, if `name` is not among them.
inline size_t index_of_name(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) reject("'{}' is not one of {}", name, fmt::join(names, ", "));
  return static_cast<size_t>(found - names.begin());
}

}  // namespace vbake
