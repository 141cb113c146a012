#include "bake/passes/chunks.h"

#include <algorithm>

#include "bake/parallel.h"

namespace vbake {

std::optional<Range> ChunkQueue::take_chunk() {
  for (uint32_t first = next_; first < blocks_.size();) {
    uint32_t end = first + 1;
    while (end < blocks_.size() && end - first < chunk_size_ &&
           blocks_[end].fit == blocks_[first].fit)
      ++end;
    if (next_.compare_exchange_weak(first, end)) return Range{first, end - first};
  }
  return {};
}

kernel::Lane& ChunkQueue::lane() {
  if (!lane_) lane_ = device_.open_lane();
  return *lane_;
}

void for_each_lane(PassInputs& inputs, Range blocks, const std::function<void(ChunkQueue&)>& work) {
  const BakeJob& job = inputs.job();
  const std::span table = std::span(inputs.block_table().blocks).first(blocks.end());
  const uint32_t sites_per_block = inputs.block_table().blocks.front().rows.count;
  std::vector<kernel::Device*> lanes;
  for (const auto& device : inputs.devices())
    lanes.insert(lanes.end(), device->lane_count(static_cast<size_t>(thread_count())),
                 device.get());
  // With several devices, chunks are kept small enough that each gets some.
  const size_t devices = inputs.devices().size();
  const size_t fair_share = blocks.count / (devices > 1 ? 2 * lanes.size() : 1);
  std::atomic<uint32_t> next = blocks.first;
  std::vector<double> seconds(lanes.size());
  const kernel::UncountedTime counted_by_lane;
  parallel_for(
      lanes.size(),
      [&](size_t l) {
        try {
          const double start = kernel::host_thread_seconds();
          const size_t sites =
              lanes[l]->sites_per_chunk(job.constants, job.settings.samples.value());
          ChunkQueue queue(*lanes[l], table,
                           static_cast<uint32_t>(std::min(sites / sites_per_block, fair_share)),
                           next);
          work(queue);
          if (lanes[l]->as_gpu() != nullptr) seconds[l] = kernel::host_thread_seconds() - start;
        } catch (...) {
          next = blocks.end();
          throw;
        }
      },
      static_cast<int>(lanes.size()));
  inputs.count_host_seconds(std::accumulate(seconds.begin(), seconds.end(), 0.0));
}

}  // namespace vbake
