#include "kernels/gpu/gpu_device.h"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>

#include "kernels/bvh/wide_bvh.h"

namespace vbake::kernel {
namespace {

constexpr size_t kMaxLanes = 8;
constexpr size_t kMaxLaneMemory = size_t{256} << 20;
constexpr size_t kPatchesPerBlock = 2 * size_t{kMaxSitesPerBlock};  // an estimate
constexpr size_t kFirstWave = 4096;

class GpuLane : public Lane {
 public:
  explicit GpuLane(const GpuState& state) : state_(state), buffers_(*state.driver) {}

  void trace(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) override {
    trace_on_gpu(state_, buffers_, wave_, blocks, results);
  }

  void gather(std::span<BlockToGather> blocks) override { gather_on_gpu(state_, buffers_, blocks); }

 private:
  const GpuState& state_;
  DeviceBuffers buffers_;
  size_t wave_ = kFirstWave;
};

}  // namespace

// All lanes together take about a quarter of the device's memory. A device that is not a GPU gets
// smaller chunks, which stay in the host's caches.
GpuDevice::GpuDevice(DeviceInfo info, std::string kernels,
                     std::function<std::unique_ptr<Driver>()> open)
    : info_(std::move(info)), kernels_(std::move(kernels)), open_(std::move(open)) {
  state_.lane_memory = std::min<size_t>({info_.memory / (12 * kMaxLanes), info_.largest_buffer / 4,
                                         kMaxLaneMemory / (info_.is_gpu ? 1 : 16)});
}

std::string GpuDevice::identity() const {
  return fmt::format("{} {} {} {}", info_.name.substr(0, info_.name.find(':')), info_.model,
                     info_.driver, kernels_);
}

size_t GpuDevice::lane_count(size_t threads) const { return std::min(threads, kMaxLanes); }

// A chunk's partial sums must fit in lane_memory, and so must its links if every sample makes one.
size_t GpuDevice::blocks_per_chunk(const Constants& constants, size_t samples) const {
  const size_t bytes = std::max(kPatchesPerBlock * SumsLayout(constants).size * sizeof(Vec4),
                                kMaxSitesPerBlock * samples * sizeof(Link));
  return std::clamp<size_t>(state_.lane_memory / bytes, 1, 128);
}

Driver& GpuDevice::driver() {
  if (!state_.driver) state_.driver = open_();
  return *state_.driver;
}

Buffer GpuDevice::upload(std::span<const std::byte> bytes) {
  Buffer buffer = driver().allocate(std::max<size_t>(bytes.size(), 16));
  if (!bytes.empty()) driver().open_queue()->write(buffer, bytes);
  return buffer;
}

void GpuDevice::set_world(const SizedWorld& world) {
  driver();
  const WideBvh bvh = build_wide_bvh(world, omp_get_max_threads());
  state_.world = world.world;
  state_.world_buffers = {upload(std::as_bytes(std::span(bvh.nodes))),
                          upload(std::as_bytes(std::span(bvh.leaves)))};
  for (const std::span<const std::byte> array : world.arrays)
    state_.world_buffers.push_back(upload(array));
  state_.world_arguments = Arguments(world.world.constants, bvh.has_masks ? 1U : 0U);
  for (const Buffer& buffer : state_.world_buffers) state_.world_arguments.add(buffer);
}

// Most tables serve the next shard and the next bounce too, and are not sent again.
void GpuDevice::set_earlier_light(const Constants& constants,
                                  const std::vector<LightTable>& tables) {
  driver();
  state_.constants = constants;
  std::vector<Buffer> copies(tables.size());
  for (size_t t = 0; t < tables.size(); ++t) {
    const auto known = static_cast<size_t>(std::ranges::find(tables_, tables[t]) - tables_.begin());
    if (known < tables_.size()) copies[t] = state_.earlier[known];
  }
  tables_.clear();
  state_.earlier = std::move(copies);
  for (size_t t = 0; t < tables.size(); ++t) {
    if (state_.earlier[t].bytes == 0)
      state_.earlier[t] = upload(std::as_bytes(std::span(*tables[t])));
  }
  tables_ = tables;
}

void GpuDevice::release() {
  state_.world_buffers.clear();
  state_.earlier.clear();
  tables_.clear();
}

std::unique_ptr<Lane> GpuDevice::open_lane() { return std::make_unique<GpuLane>(state_); }

void GpuDevice::probe(std::vector<ProbeRay>& rays) {
  DeviceBuffers buffers(driver());
  buffers.launch("probe_rays", rays.size(), state_.world_arguments,
                 buffers.upload(DeviceBuffers::kItems, rays));
  rays = buffers.download<ProbeRay>(DeviceBuffers::kItems, rays.size());
}

}  // namespace vbake::kernel
