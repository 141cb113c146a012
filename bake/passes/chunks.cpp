#include "bake/passes/chunks.h"

#include <algorithm>

#include "bake/parallel.h"

namespace vbake {

void for_each_batch(const kernel::Devices& devices, const BakeJob& job, Range blocks,
                    const BatchWork& work) {
  std::vector<kernel::Device*> lanes;
  for (const auto& device : devices)
    lanes.insert(lanes.end(), device->lane_count(static_cast<size_t>(thread_count())),
                 device.get());
  // Small enough that every lane gets some.
  const size_t fair_share = std::max<size_t>(blocks.count / (2 * lanes.size()), 1);
  std::atomic<uint32_t> next = blocks.first;
  parallel_for(
      lanes.size(),
      [&](size_t l) {
        try {
          const auto size = static_cast<uint32_t>(std::min(
              lanes[l]->blocks_per_chunk(job.constants, job.settings.samples), fair_share));
          const BatchWork own = work;
          std::unique_ptr<kernel::Lane> lane;
          for (uint32_t first = next.fetch_add(size); first < blocks.end();
               first = next.fetch_add(size)) {
            if (!lane) lane = lanes[l]->open_lane();
            own(*lane, {first, std::min(size, blocks.end() - first)});
          }
        } catch (...) {
          next = blocks.end();
          throw;
        }
      },
      static_cast<int>(lanes.size()));
}

}  // namespace vbake
