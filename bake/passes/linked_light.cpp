#include "bake/passes/linked_light.h"

#include "bake/parallel.h"
#include "kernels/cpu/half.h"

namespace vbake {
namespace {

constexpr uint32_t kRowsPerWord = 64;

std::vector<uint32_t> list_rows(const RowSet& set) {
  std::vector<uint32_t> rows;
  for (uint32_t word = 0; word < set.size(); ++word) {
    for (uint64_t left = set[word]; left != 0; left &= left - 1)
      rows.push_back(word * kRowsPerWord + static_cast<uint32_t>(std::countr_zero(left)));
  }
  return rows;
}

// Those of the ascending `rows` that lie from `first` up to `end`.
std::span<const uint32_t> rows_between(std::span<const uint32_t> rows, uint32_t first,
                                       uint32_t end) {
  return {std::ranges::lower_bound(rows, first), std::ranges::lower_bound(rows, end)};
}

// `rows` count from the block's first.
void read_block_rows(const PassReader& file, uint32_t bounces, size_t block,
                     std::vector<uint32_t> rows, std::span<kernel::Vec4> light) {
  const std::string array = stored::light(bounces);
  if (bounces == 0) return file.read_rows(array, block, rows, std::as_writable_bytes(light));
  const size_t columns = light.size() / rows.size();
  // The row of exponents comes first.
  for (uint32_t& row : rows) ++row;
  rows.insert(rows.begin(), 0);
  std::vector<kernel::Half4> halves(rows.size() * columns);
  file.read_rows(array, block, rows, std::as_writable_bytes(std::span(halves)));
  kernel::add_unlisted_rows(halves, columns, light);
}

}  // namespace

RowSet make_row_set(uint32_t sites) { return RowSet(sites / kRowsPerWord + 1); }

void add_targets(std::span<const kernel::Link> links, RowSet& targets) {
  for (const kernel::Link& link : links) {
    const uint32_t row = kernel::target_of_link(&link);
    const uint64_t bit = uint64_t{1} << row % kRowsPerWord;
    const std::atomic_ref word(targets[row / kRowsPerWord]);
    if ((word.load(std::memory_order_relaxed) & bit) == 0)
      word.fetch_or(bit, std::memory_order_relaxed);
  }
}

void LinkedLight::renumber(std::span<kernel::Link> links) const {
  if (places.empty()) return;
  for (kernel::Link& link : links)
    link.target = places[kernel::target_of_link(&link)] | (link.target & VB_SECOND_HALF);
}

LinkedLight read_linked_light(PassInputs& inputs, uint32_t bounces, const RowSet& targets) {
  const size_t columns = inputs.job().constants.row.columns;
  const std::vector<Block>& blocks = inputs.block_table().blocks;
  const std::vector<uint32_t> rows = list_rows(targets);
  const auto table = std::make_shared<std::vector<kernel::Vec4>>(rows.size() * columns);
  for (uint32_t shard = 0; shard < inputs.job().shards; ++shard) {
    const Range own = inputs.blocks_of(shard);
    if (own.count == 0 ||
        rows_between(rows, blocks[own.first].rows.first, blocks[own.end() - 1].rows.end()).empty())
      continue;
    const PassReader file = inputs.open(Pass::with_light(bounces), shard);
    parallel_for(own.count, [&](size_t i) {
      const Range all = blocks[own.first + i].rows;
      const std::span wanted = rows_between(rows, all.first, all.end());
      if (wanted.empty()) return;
      std::vector<uint32_t> in_block(wanted.begin(), wanted.end());
      for (uint32_t& row : in_block) row -= all.first;
      const auto place = static_cast<size_t>(wanted.data() - rows.data());
      read_block_rows(file, bounces, own.first + i, std::move(in_block),
                      std::span(*table).subspan(place * columns, wanted.size() * columns));
    });
  }
  LinkedLight light{table, std::vector<uint32_t>(inputs.block_table().site_count())};
  for (uint32_t place = 0; place < rows.size(); ++place) light.places[rows[place]] = place;
  return light;
}

}  // namespace vbake
