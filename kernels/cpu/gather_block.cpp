#include "kernels/cpu/gather_block.h"

#include <algorithm>
#include <vector>

#include "kernels/cpu/specialized_constants.h"
#include "kernels/prefetch.h"
#include "kernels/transport/gather.h"

namespace vbake::kernel {
namespace {

constexpr size_t kPrefetchAhead = 16;  // targets are scattered over a table larger than the cache

void gather(const Constants& constants, std::span<const Link> links,
            std::span<const PatchWeights> patch_weights, std::span<const Vec4> earlier,
            std::span<Vec4> rows) {
  const uint columns = constants.row.columns;
  std::vector<Vec4> sums(size_t{3} * columns);
  for (size_t i = 0; i < links.size();) {
    const uint patch = patch_of_link(&links[i]);
    std::fill_n(sums.begin(), 3 * columns, Vec4{});
    for (; i < links.size() && patch_of_link(&links[i]) == patch; ++i) {
      const size_t prefetch_target =
          target_of_link(&links[std::min(i + kPrefetchAhead, links.size() - 1)]);
      prefetch(&earlier[prefetch_target * columns], columns * sizeof(Vec4));
      gather_link(&constants, &links[i], earlier.data(), sums.data());
    }
    add_patch_to_sites(&patch_weights[patch], sums.data(), columns, rows.data());
  }
}

}  // namespace

void gather_block(Isa isa, const Constants& constants, std::span<const Link> links,
                  std::span<const PatchWeights> patch_weights, std::span<const Vec4> earlier,
                  std::span<Vec4> rows) {
  run_with(isa, [&] {
    with_specialized_constants(constants, [&](Constants specialized) {
      gather(specialized, links, patch_weights, earlier, rows);
    });
  });
}

}  // namespace vbake::kernel
