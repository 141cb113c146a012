#pragma once

#include "kernels/transport/world.h"

namespace vbake::kernel {

// Calls `work` with a copy of `constants`. For the default outputs under a plain sky, the copy's
// row layout is known at compile time, so loops over a row unroll and the lights' code drops out.
template <class Work>
void with_specialized_constants(Constants constants, Work work) {
  if (constants.row.coefficients != 9) return work(constants);
  if (constants.row.columns != 10) {
    constants.row.coefficients = 9;
    return work(constants);
  }
  constants.row = {9, VB_NONE, 9, 0, VB_NONE, 9, 10};
  constants.sky_spots = 0;
  constants.has_emitters = 0;
  work(constants);
}

}  // namespace vbake::kernel
