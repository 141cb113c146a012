#pragma once

#include "kernels/block.h"
#include "kernels/isa.h"

namespace vbake::kernel {

// Keep a `scratch` for each thread: its memory is used again for the next block.
void trace_block(const World& world, Isa isa, const BlockToTrace& block, std::vector<Vec4>& scratch,
                 TracedBlock& result);

}  // namespace vbake::kernel
