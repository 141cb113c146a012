#pragma once

#include <span>
#include <vector>

#include "kernels/transport/portable.h"

namespace vbake {

struct Spring {
  uint32_t a = 0;
  uint32_t b = 0;
  float stiffness = 0;
};

// Moves each row u from its start s to where mass * (u - s), plus stiffness * (u - other end) for
// each of its springs, is zero. That system must be positive definite. A row with no mass stays
// fixed, and must have no spring. Every column goes through the same linear map, with the same bits
// on any number of threads.
void solve_springs(std::span<const double> masses, std::span<const Spring> springs, size_t columns,
                   std::span<kernel::Vec4> rows);

}  // namespace vbake
