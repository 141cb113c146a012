// All that a chunk's bounces need, on the host and on a GPU. bounce.cl describes the lists.
#pragma once

#include <numeric>

#include "kernels/gpu/gpu_queue.h"

namespace vbake::kernel {

template <class Uints, class Terms, class Floats, class Links>
struct ChunkLinksIn {
  uint patches = 0;
  uint sites = 0;
  std::vector<uint> list_starts{};  // the first link of each list, and then their number
  Uints first_terms{};              // by site, and one more
  Terms terms{};
  Floats imbalances{};  // by site
  Uints first_links{};  // by list and patch, and one more
  Links links{};
};

using HostLinks =
    ChunkLinksIn<std::vector<uint>, std::vector<SiteTerm>, std::vector<float>, std::vector<Link>>;
using ChunkLinks = ChunkLinksIn<Buffer, Buffer, Buffer, Buffer>;

// Rows of light in a buffer, from one of them on.
struct DeviceRows {
  Buffer buffer;
  uint first = 0;
};

// A stable counting sort. for_each(visit) calls visit(owner, item) for each item. `firsts` gets
// each owner's first item, and then their number.
template <class Item, class ForEach>
void group_by_owner(std::span<uint> firsts, std::span<Item> items, const ForEach& for_each) {
  std::vector<uint> next(firsts.size());
  for_each([&](uint owner, const Item&) { ++next[owner]; });
  std::exclusive_scan(next.begin(), next.end(), firsts.begin(), 0U);
  std::ranges::copy(firsts, next.begin());
  for_each([&](uint owner, const Item& item) { items[next[owner]++] = item; });
}

// `sites` has each block's count. A block with no samples has no imbalance.
HostLinks join_links(std::span<const BlockToGather> blocks, std::span<const uint> sites);

// Gives the results their links and patch weights. `links` needs no first_terms or imbalances.
void split_links(const HostLinks& links, std::span<const BlockToTrace> blocks,
                 std::span<TracedBlock> results);

ChunkLinks upload_links(GpuQueue& queue, const HostLinks& links);

// Brings what split_links needs.
HostLinks download_links(GpuQueue& queue, const ChunkLinks& links, uint terms);

// Adds to `rows` the light that the links of one list bring from `earlier`.
void gather_list(GpuQueue& queue, const Constants& constants, const ChunkLinks& links, uint list,
                 const DeviceRows& earlier, const DeviceRows& rows);

void balance_rows(GpuQueue& queue, const Constants& constants, const ChunkLinks& links,
                  const DeviceRows& rows);

}  // namespace vbake::kernel
