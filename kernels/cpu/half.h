// Rows of bounced light are stored as IEEE float16.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/transport/portable.h"

namespace vbake::kernel {

using Half4 = std::array<ushort, 4>;

enum class ZeroRows { kLeftOut, kKept };

// Each column is scaled by a power of two that suits its largest value, since lights may be of any
// brightness. The exponents come first, as one more row. Most rows are all zero after a few
// bounces, and may be left out: last comes a list of the runs that are kept, and where it lies.
std::vector<Half4> pack_rows(std::span<const Vec4> rows, size_t columns,
                             ZeroRows zero_rows = ZeroRows::kLeftOut);

void add_packed_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows);

// For the exponents and one packed row for each of `rows`, with no list of runs.
void add_unlisted_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows);

}  // namespace vbake::kernel
