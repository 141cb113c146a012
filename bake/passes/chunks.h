// Shares a shard's blocks out among the lanes of all devices. A lane takes the next chunk of blocks
// whenever it is free.
#pragma once

#include <atomic>
#include <functional>

#include "bake/passes/pass_inputs.h"

namespace vbake {

// One lane's end of the shared queue of blocks.
class ChunkQueue {
 public:
  // `block_samples` estimates each block's samples, up to the shard's end.
  ChunkQueue(kernel::Device& device, kernel::ChunkLimits limits, std::span<const Block> blocks,
             std::span<const float> block_samples, std::atomic<uint32_t>& next)
      : device_(device),
        limits_(limits),
        blocks_(blocks),
        block_samples_(block_samples),
        next_(next) {}

  // Returns nothing once all blocks are taken, or another lane has failed.
  std::optional<Range> take_chunk();

  // Opened on first use, so that a lane that gets no chunk costs nothing.
  kernel::Lane& lane();

 private:
  kernel::Device& device_;
  kernel::ChunkLimits limits_;
  std::span<const Block> blocks_;
  std::span<const float> block_samples_;
  std::atomic<uint32_t>& next_;
  std::unique_ptr<kernel::Lane> lane_;
};

// Calls `work` once for each lane, each on its own thread. The first exception empties the queue,
// and is rethrown to the caller.
void for_each_lane(PassInputs& inputs, Range blocks, const std::function<void(ChunkQueue&)>& work);

}  // namespace vbake
