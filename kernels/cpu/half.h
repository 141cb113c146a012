// Rows of bounced light are stored as IEEE float16. Their values are finite and far below its
// limit.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/portable.h"

namespace vbake::kernel {

using Half4 = std::array<ushort, 4>;

std::vector<Half4> pack_halves(std::span<const Vec4> values);

// `values` is as long as `halves`.
void unpack_halves(std::span<const Half4> halves, std::span<Vec4> values);

}  // namespace vbake::kernel
