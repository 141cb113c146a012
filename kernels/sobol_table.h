#pragma once

#include <span>

#include "kernels/transport/sampling.h"

namespace vbake::kernel {

// The table that sobol_number reads. It lives as long as the program.
std::span<const uint> sobol_table();

}  // namespace vbake::kernel
