#pragma once

#include "kernels/cpu/wave_sums.h"
#include "kernels/cpu/wavefront.h"

namespace vbake::kernel {

// Takes a sample of each light for each path of the wave.
void sample_wave_lights(Wavefront& front, const WaveSums& sums);

}  // namespace vbake::kernel
