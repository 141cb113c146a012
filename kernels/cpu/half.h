// Rows of bounced light are stored as IEEE float16.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/transport/portable.h"

namespace vbake::kernel {

using Half4 = std::array<ushort, 4>;

// Each column is scaled by a power of two that suits its largest value, since lights may be of any
// brightness. The exponents come first, as one more row. Rows that are all zero, as most are after
// a few bounces, are left out: last comes a list of the runs that are kept, and where it lies.
std::vector<Half4> pack_rows(std::span<const Vec4> rows, size_t columns);

void add_packed_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows);

}  // namespace vbake::kernel
