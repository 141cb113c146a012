#pragma once

#include "kernels/cpu/patch_sums.h"
#include "kernels/cpu/wavefront.h"

namespace vbake::kernel {

// Takes a sample of each light for each path of the wave.
void sample_wave_lights(Wavefront& front, PatchSums sums);

}  // namespace vbake::kernel
