// A whole bake's rows and links, which stay on one GPU from the trace to the last bounce.
#pragma once

#include <map>

#include "kernels/gpu/gpu_device.h"

namespace vbake::kernel {

class ResidentBake {
 public:
  // `block_rows` has each block's first row, and then their number. The device must have its world,
  // and outlive this object. With `copies_all`, a trace's results are whole, as a Lane's are.
  ResidentBake(GpuDevice& device, std::vector<uint> block_rows, bool copies_all);

  // Whether the device has room for so many rows. Links take what is left.
  static bool fits(GpuDevice& device, uint rows);

  // For a lane of the device. The results have links if the device has no room to keep them.
  void trace(Lane& lane, uint first_block, std::span<const BlockToTrace> blocks,
             std::span<TracedBlock> results);

  // Gives a block's patch weights, its samples, and its links of each span up to the bounce.
  using ReadLinks = std::function<BlockToGather(uint block)>;

  // Makes a bounce's light for whole chunks of the trace. Returns their rows if it copies all.
  std::vector<Vec4> bounce(uint bounce, uint first_block, uint end_block,
                           const ReadLinks& read_links);

  // The links that such a bounce follows.
  uint64_t count_links(uint bounce, uint first_block, uint end_block) const;

  // For every row, some columns of the light that has bounced `first_bounce` times or more.
  void read_sum(uint first_bounce, uint first_column, uint columns, std::span<Vec4> sums);

 private:
  struct TracedChunk {
    uint end_block = 0;
    ChunkLinks links;  // with no buffers, if there was no room for them
  };

  ChunkLinks upload_again(uint first_block, uint end_block, const ReadLinks& read_links);

  GpuQueue& queue_;
  const Constants constants_;
  const std::vector<uint> block_rows_;
  const bool copies_all_;
  uint64_t room_for_links_;
  Buffer device_block_rows_;
  DeviceTables tables_;
  std::map<uint, TracedChunk> chunks_;  // by their first block
};

}  // namespace vbake::kernel
