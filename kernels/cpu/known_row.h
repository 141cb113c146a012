#pragma once

#include "kernels/transport/world.h"

namespace vbake::kernel {

// Calls `work` with a copy of `is`. For the default outputs under a plain sky, that copy is made
// of constants, so that loops over a row unroll and the code for lights drops out.
template <class Work>
void with_known_row(Constants is, Work work) {
  if (is.row.coefficients != 9) return work(is);
  if (is.row.columns != 9) {
    is.row.coefficients = 9;
    return work(is);
  }
  is.row = {9, VB_NONE, 9, 0, VB_NONE, 9};
  is.sky_spots = 0;
  is.has_emitters = 0;
  work(is);
}

}  // namespace vbake::kernel
