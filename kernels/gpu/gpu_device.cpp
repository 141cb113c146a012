#include "kernels/gpu/gpu_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vbake::kernel {
namespace {

constexpr size_t kMaxLanes = 8;
constexpr size_t kMostSitesPerChunk = size_t{1} << 16;
constexpr size_t kMostSamplesPerChunk = size_t{1} << 25;
constexpr size_t kPatchesPerSite = 6;  // in the point fit; the others have a third of that

}  // namespace

GpuDevice::GpuDevice(DeviceInfo info, std::string kernels,
                     std::function<std::unique_ptr<Driver>()> open)
    : info_(std::move(info)), kernels_(std::move(kernels)), open_(std::move(open)) {}

std::string GpuDevice::identity() const {
  return fmt::format("{} {} {} {}", info_.name.substr(0, info_.name.find(':')), info_.model,
                     info_.driver, kernels_);
}

size_t GpuDevice::lane_count(size_t threads) const { return std::min(threads, kMaxLanes); }

// The patches' sums take up to an eighth of the room. So do the samples' links, even where a pilot
// asks for twice the budget.
ChunkLimits GpuDevice::chunk_limits(const Constants& constants) const {
  const size_t bytes = std::min(room_ / 8, info_.largest_buffer);
  const size_t per_sample = sizeof(FoundLink) + constants.bounces / 4;  // with its marks
  return {std::min(bytes / (kPatchesPerSite * count_patch_sums(constants) * sizeof(Vec4)),
                   kMostSitesPerChunk),
          std::min(bytes / (2 * per_sample), kMostSamplesPerChunk)};
}

GpuState& GpuDevice::state() {
  if (!state_) state_ = std::make_unique<GpuState>(info_, open_());
  return *state_;
}

void GpuDevice::set_world(const SizedWorld& world) {
  state().waves.emplace(state().queue, world);
  room_ = state().queue.free_bytes();
}

// Most tables serve the next shard and the next bounce too, and are not sent again.
void GpuDevice::set_earlier_light(const Constants& constants,
                                  const std::vector<LightTable>& tables) {
  GpuState& own = state();
  own.constants = constants;
  std::vector<Buffer> copies(tables.size());
  for (size_t t = 0; t < tables.size(); ++t) {
    const auto known = static_cast<size_t>(std::ranges::find(tables_, tables[t]) - tables_.begin());
    if (known < tables_.size()) copies[t] = own.earlier[known];
  }
  tables_.clear();
  own.earlier = std::move(copies);
  for (size_t t = 0; t < tables.size(); ++t) {
    if (own.earlier[t].bytes == 0) own.earlier[t] = own.queue.upload(*tables[t]).front();
  }
  tables_ = tables;
  room_ = own.queue.free_bytes();
}

void GpuDevice::release() {
  tables_.clear();
  if (!state_) return;
  state_->waves.reset();
  state_->earlier.clear();
  state_->queue.release_scratch();
}

std::unique_ptr<Lane> GpuDevice::open_lane() { return std::make_unique<GpuLane>(state()); }

DeviceCounters GpuDevice::take_counters() {
  return state_ ? std::exchange(state_->queue.counters, {}) : DeviceCounters();
}

void GpuDevice::probe(std::vector<ProbeRay>& rays) {
  GpuQueue& queue = state().queue;
  const Buffer probes = queue.upload(rays).front();
  queue.launch("probe_rays", rays.size(), waves().world.arguments, probes);
  queue.read({{probes, 0, std::span(rays)}});
}

}  // namespace vbake::kernel
