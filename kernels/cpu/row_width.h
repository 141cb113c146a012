#pragma once

#include "kernels/portable.h"

namespace vbake::kernel {

struct RowWidth {
  uint coefficient_count = 0;
  uint column_count = 0;

  uint coefficients() const { return coefficient_count; }
  uint columns() const { return column_count; }
};

template <uint Coefficients, uint Columns>
struct FixedRowWidth {
  static constexpr uint coefficients() { return Coefficients; }
  static constexpr uint columns() { return Columns; }
};

// Passes the widths of three bands, the default, as constants, so that loops over a row unroll.
template <class Work>
void with_row_width(RowWidth width, Work work) {
  if (width.coefficients() != 9) return work(width);
  if (width.columns() == 9) return work(FixedRowWidth<9, 9>());
  work(FixedRowWidth<9, 10>());
}

}  // namespace vbake::kernel
