// Traces a chunk on a GPU. The device plans its samples too, so the host sends only the patches.
#pragma once

#include "kernels/gpu/chunk_links.h"
#include "kernels/gpu/waves.h"

namespace vbake::kernel {

// A table of `rows` rows for each depth.
struct DeviceTables {
  Buffer buffer;
  uint rows = 0;

  DeviceRows at(uint depth, uint row) const { return {buffer, depth * rows + row}; }
};

struct ChunkInput {
  Chunk chunk{};
  bool is_at_points = false;
  uint terms = 0;
  std::vector<uint> words;  // laid out as ChunkPatch says
};

// The Vec4 in a patch's sums.
uint count_patch_sums(const Constants& constants);

// Leaves the sites' rows in `tables`, from `first_row` on, and fills `output` as ChunkTotals says.
ChunkLinks trace_chunk(Waves& waves, const ChunkInput& input, const DeviceTables& tables,
                       uint first_row, std::vector<uint>& output);

}  // namespace vbake::kernel
