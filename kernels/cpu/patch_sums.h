#pragma once

#include <vector>

#include "kernels/transport/world.h"

namespace vbake::kernel {

// The sums of a block's patches, by patch, depth, corner and column.
struct PatchSums {
  Vec4* values = nullptr;

  Vec4* at(const Constants& constants, size_t patch, size_t depth) const {
    return values + (patch * (constants.bounces + 1) + depth) * 3 * constants.row.columns;
  }
};

}  // namespace vbake::kernel
