#include "bake/passes/chunks.h"

#include <algorithm>

#include "bake/parallel.h"

namespace vbake {

std::optional<Range> ChunkQueue::take_chunk() {
  const uint32_t first = next_.fetch_add(chunk_size_);
  if (first >= end_) return {};
  return Range{first, std::min(chunk_size_, end_ - first)};
}

kernel::Lane& ChunkQueue::lane() {
  if (!lane_) lane_ = device_.open_lane();
  return *lane_;
}

void for_each_lane(const kernel::Devices& devices, const BakeJob& job, Range blocks,
                   const std::function<void(ChunkQueue&)>& work) {
  std::vector<kernel::Device*> lanes;
  for (const auto& device : devices)
    lanes.insert(lanes.end(), device->lane_count(static_cast<size_t>(thread_count())),
                 device.get());
  // Chunks are kept small enough that every lane gets some.
  const size_t fair_share = std::max<size_t>(blocks.count / (2 * lanes.size()), 1);
  std::atomic<uint32_t> next = blocks.first;
  parallel_for(
      lanes.size(),
      [&](size_t l) {
        try {
          const auto size = static_cast<uint32_t>(std::min(
              lanes[l]->blocks_per_chunk(job.constants, job.settings.samples.value()), fair_share));
          ChunkQueue queue(*lanes[l], size, next, blocks.end());
          work(queue);
        } catch (...) {
          next = blocks.end();
          throw;
        }
      },
      static_cast<int>(lanes.size()));
}

}  // namespace vbake
