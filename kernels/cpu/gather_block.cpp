#include "kernels/cpu/gather_block.h"

#include <algorithm>
#include <array>

#include "kernels/gather.h"

namespace vbake::kernel {
namespace {

constexpr size_t kPrefetchAhead = 8;  // targets are scattered over a table larger than the cache
constexpr uint kColumnsPerCacheLine = 4;

template <class Width>
void gather(Width width, std::span<const Link> links, std::span<const Spread> spreads,
            std::span<const Vec4> earlier, std::span<Vec4> rows) {
  const uint columns = width.columns();
  std::array<Vec4, size_t{3} * (VB_MAX_COEFFICIENTS + 1)> sums{};
  for (size_t i = 0; i < links.size();) {
    const uint patch = links[i].patch;
    std::fill_n(sums.begin(), 3 * columns, Vec4{});
    for (; i < links.size() && links[i].patch == patch; ++i) {
      const size_t soon = links[std::min(i + kPrefetchAhead, links.size() - 1)].target;
      for (uint c = 0; c < columns; c += kColumnsPerCacheLine)
        __builtin_prefetch(&earlier[soon * columns + c]);
      gather_link(&links[i], earlier.data(), columns, sums.data());
    }
    spread_sums(&spreads[patch], sums.data(), columns, rows.data());
  }
}

}  // namespace

void gather_block(Isa isa, RowWidth width, std::span<const Link> links,
                  std::span<const Spread> spreads, std::span<const Vec4> earlier,
                  std::span<Vec4> rows) {
  with_row_width(width, [&](auto known) {
    run_with(isa, [&] { gather(known, links, spreads, earlier, rows); });
  });
}

}  // namespace vbake::kernel
