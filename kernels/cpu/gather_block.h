#pragma once

#include <span>

#include "kernels/isa.h"
#include "kernels/transport/records.h"

namespace vbake::kernel {

// Adds to a block's `rows` what its links bring from `earlier`, which has their targets' rows.
void gather_block(Isa isa, const Constants& constants, std::span<const Link> links,
                  std::span<const PatchWeights> patch_weights, std::span<const Vec4> earlier,
                  std::span<Vec4> rows);

}  // namespace vbake::kernel
