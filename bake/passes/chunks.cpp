#include "bake/passes/chunks.h"

#include <algorithm>

#include "bake/parallel.h"

namespace vbake {

namespace {

// The surface fit gives some blocks far more samples than others, as their costs show.
std::vector<float> estimate_block_samples(PassInputs& inputs) {
  std::vector<float> costs = inputs.setup().read<float>(stored::kCosts);
  const double samples = static_cast<double>(inputs.block_table().site_count()) *
                         inputs.job().settings.samples.value();
  const double scale = samples / std::accumulate(costs.begin(), costs.end(), 1.0);
  for (float& cost : costs) cost *= static_cast<float>(scale);
  return costs;
}

}  // namespace

std::optional<Range> ChunkQueue::take_chunk() {
  for (uint32_t first = next_; first < block_samples_.size();) {
    uint32_t end = first + 1;
    double samples = block_samples_[first];
    for (; end < block_samples_.size() && blocks_[end].fit == blocks_[first].fit; ++end) {
      samples += block_samples_[end];
      if (blocks_[end].rows.end() - blocks_[first].rows.first > limits_.sites ||
          samples > static_cast<double>(limits_.samples))
        break;
    }
    if (next_.compare_exchange_weak(first, end)) return Range{first, end - first};
  }
  return {};
}

kernel::Lane& ChunkQueue::lane() {
  if (!lane_) lane_ = device_.open_lane();
  return *lane_;
}

void for_each_lane(PassInputs& inputs, Range blocks, const std::function<void(ChunkQueue&)>& work) {
  const std::vector<Block>& table = inputs.block_table().blocks;
  std::vector<float> block_samples = estimate_block_samples(inputs);
  block_samples.resize(blocks.end());
  std::vector<kernel::Device*> lanes;
  for (const auto& device : inputs.devices())
    lanes.insert(lanes.end(), device->lane_count(static_cast<size_t>(thread_count())),
                 device.get());
  // With several devices, chunks are kept small enough that each gets some.
  const size_t fair_share = size_t{blocks.count} * table.front().rows.count /
                            (inputs.devices().size() > 1 ? 2 * lanes.size() : 1);
  std::atomic<uint32_t> next = blocks.first;
  std::vector<double> seconds(lanes.size());
  const kernel::UncountedTime counted_by_lane;
  parallel_for(
      lanes.size(),
      [&](size_t l) {
        try {
          const double start = kernel::host_thread_seconds();
          kernel::ChunkLimits limits = lanes[l]->chunk_limits(inputs.job().constants);
          limits.sites = std::min(limits.sites, fair_share);
          ChunkQueue queue(*lanes[l], limits, table, block_samples, next);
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
