#include "kernels/gpu/resident_bake.h"

namespace vbake::kernel {
namespace {

// These keep launches short, for a desktop's watchdog.
constexpr uint kBlocksPerLaunch = 512;
constexpr size_t kRowsPerRead = size_t{1} << 18;

uint64_t bytes_of_tables(const Constants& constants, uint rows) {
  return uint64_t{constants.bounces + 1} * rows * constants.row.columns * sizeof(Vec4);
}

}  // namespace

// The rows and the links may each take a quarter of the room.
bool ResidentBake::fits(GpuDevice& device, uint rows) {
  return bytes_of_tables(device.waves().world.constants, rows) <=
         std::min(device.state().queue.free_bytes() / 4, device.info().largest_buffer);
}

ResidentBake::ResidentBake(GpuDevice& device, std::vector<uint> block_rows, bool copies_all)
    : queue_(device.state().queue),
      constants_(device.waves().world.constants),
      block_rows_(std::move(block_rows)),
      copies_all_(copies_all),
      room_for_links_(queue_.free_bytes() / 4),
      device_block_rows_(queue_.upload(block_rows_).front()),
      tables_{queue_.allocate(bytes_of_tables(constants_, block_rows_.back())),
              block_rows_.back()} {}

void ResidentBake::trace(Lane& lane, uint first_block, std::span<const BlockToTrace> blocks,
                         std::span<TracedBlock> results) {
  const auto offer_links = [&](const ChunkLinks& links) {
    const uint64_t bytes = links.first_terms.bytes + links.terms.bytes + links.imbalances.bytes +
                           links.first_links.bytes + links.links.bytes;
    const bool has_room = bytes <= room_for_links_;
    room_for_links_ -= has_room ? bytes : 0;
    chunks_[first_block] = {
        first_block + static_cast<uint>(blocks.size()),
        has_room ? links : ChunkLinks{links.patches, links.sites, links.list_starts}};
    return copies_all_ || !has_room;
  };
  dynamic_cast<GpuLane&>(lane).trace_into(&tables_, block_rows_[first_block], copies_all_,
                                          offer_links, blocks, results);
}

ChunkLinks ResidentBake::upload_again(uint first_block, uint end_block,
                                      const ReadLinks& read_links) {
  std::vector<BlockToGather> blocks;
  std::vector<uint> sites;
  for (uint block = first_block; block < end_block; ++block) {
    blocks.push_back(read_links(block));
    sites.push_back(block_rows_[block + 1] - block_rows_[block]);
  }
  return upload_links(queue_, join_links(blocks, sites));
}

std::vector<Vec4> ResidentBake::bounce(uint bounce, uint first_block, uint end_block,
                                       const ReadLinks& read_links) {
  const uint columns = constants_.row.columns;
  const auto round_to_halves = [&] {
    for (uint block = first_block; block < end_block; block += kBlocksPerLaunch) {
      queue_.launch("round_to_halves",
                    size_t{std::min(end_block - block, kBlocksPerLaunch)} * columns, columns,
                    device_block_rows_, block, tables_.buffer, tables_.at(bounce, 0).first);
    }
  };
  round_to_halves();
  for (uint block = first_block; block < end_block; block = chunks_.at(block).end_block) {
    const TracedChunk& chunk = chunks_.at(block);
    const ChunkLinks links = chunk.links.links.bytes > 0
                                 ? chunk.links
                                 : upload_again(block, chunk.end_block, read_links);
    const DeviceRows rows = tables_.at(bounce, block_rows_[block]);
    for (uint span = 1; span <= bounce; ++span)
      gather_list(queue_, constants_, links, span - 1, tables_.at(bounce - span, 0), rows);
    balance_rows(queue_, constants_, links, rows);
  }
  const uint first_row = block_rows_[first_block];
  std::vector<Vec4> copy(copies_all_ ? size_t{block_rows_[end_block] - first_row} * columns : 0);
  queue_.read(
      {{tables_.buffer, size_t{tables_.at(bounce, first_row).first} * columns, std::span(copy)}});
  round_to_halves();
  return copy;
}

uint64_t ResidentBake::count_links(uint bounce, uint first_block, uint end_block) const {
  uint64_t links = 0;
  for (uint block = first_block; block < end_block; block = chunks_.at(block).end_block)
    links += chunks_.at(block).links.list_starts[bounce];
  return links;
}

void ResidentBake::read_sum(uint first_bounce, uint first_column, uint columns,
                            std::span<Vec4> sums) {
  for (size_t first = 0; first * columns < sums.size(); first += kRowsPerRead) {
    const std::span own = sums.subspan(
        first * columns, std::min(kRowsPerRead * columns, sums.size() - first * columns));
    const Buffer& buffer = queue_.reserve<Vec4>(Scratch::kRows, own.size());
    queue_.launch("sum_bounces", own.size(), constants_, tables_.buffer, tables_.rows,
                  static_cast<uint>(first), first_bounce, first_column, columns, buffer);
    queue_.read({{buffer, 0, own}});
  }
}

}  // namespace vbake::kernel
