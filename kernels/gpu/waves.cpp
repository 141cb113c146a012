#include "kernels/gpu/waves.h"

#include <omp.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "kernels/transport/wave.h"

namespace vbake::kernel {
namespace {

constexpr size_t kBytesPerSlot = sizeof(Wave) / VB_QUEUE_SIZE;

// A desktop's watchdog ends a launch after about 2 seconds. So a GPU's first wave is tiny, and each
// is timed while they grow. After that they are timed several at a time.
constexpr double kWaveSeconds = 0.1;
constexpr uint kFirstWave = 1024;
constexpr uint kMostGrowth = 8;
constexpr uint kWavesPerWait = 8;

constexpr uint kPathsPerCount = 32;  // so that few threads wait to add to the total

// Each launch ends by waiting for its slowest ray, so it pays to have many times the threads that a
// GPU holds.
constexpr uint kLargestGpuWave = 1U << 22;
constexpr uint kUsualGpuWave = 1U << 19;  // twice the threads that an H100 holds
constexpr uint kLargestCpuWave = 1U << 18;

uint whole_queues(uint64_t slots) {
  return static_cast<uint>(std::max<uint64_t>(slots / VB_GPU_QUEUE_SIZE, 1)) * VB_GPU_QUEUE_SIZE;
}

}  // namespace

// A wave takes at most an eighth of the room. Workers that start together each see all the room as
// free, so beyond the usual size they share that eighth as they share the processors.
uint count_wave_slots(const DeviceInfo& info, const RowLayout& row, uint64_t room, double share) {
  const size_t row_bytes = (count_head_columns(row) + row.columns) * sizeof(Vec4);
  const size_t bytes = kBytesPerSlot + row_bytes + 3 * row_bytes / VB_SAMPLES_PER_SUM;
  const uint64_t fitting = std::min(room / 8, info.largest_buffer) / bytes;
  const auto shared = static_cast<uint64_t>(share * static_cast<double>(fitting));
  const uint64_t wanted =
      info.is_gpu ? std::clamp<uint64_t>(shared, kUsualGpuWave, kLargestGpuWave) : kLargestCpuWave;
  return whole_queues(std::min(fitting, wanted));
}

Waves::Waves(GpuQueue& own_queue, const SizedWorld& sized)
    : queue(own_queue),
      world(queue, sized),
      most_items_(count_wave_slots(queue.info(), world.constants.row, queue.free_bytes(),
                                   1.0 * omp_get_max_threads() / omp_get_num_procs())),
      size_(queue.info().is_gpu ? std::min(kFirstWave, most_items_) : most_items_) {}

// A wave may run on to the end of a unit.
uint Waves::capacity_for(uint items) const {
  return whole_queues(std::min(items, most_items_) + 2 * VB_GPU_QUEUE_SIZE);
}

uint Waves::threads_at(uint depth) const {
  return ((items_in_wave_ + VB_SAMPLES_PER_SUM) >> std::min(depth, 4U)) + 1;
}

void Waves::count_rays(const Buffer& totals) {
  launch("count_rays", items_in_wave_ / kPathsPerCount + 1, 0, totals);
}

void Waves::for_each(const Items& items, uint unit, const std::function<void()>& enqueue) {
  const uint capacity = capacity_for(items.count);
  const Buffer& state = queue.reserve<WaveState>(Scratch::kWaveState, 1);
  wave_ = Arguments(queue.reserve<std::byte>(Scratch::kQueues, capacity * kBytesPerSlot), state,
                    queue.reserve<uint>(Scratch::kLiveSlots, size_t{2} * capacity), capacity);
  auto start = std::chrono::steady_clock::now();
  uint untimed = 0;
  for (uint first = 0; first < items.count; first += items_in_wave_) {
    if (queue.info().is_gpu && untimed >= (is_growing_ ? 1 : kWavesPerWait) * size_) {
      queue.wait();
      const auto now = std::chrono::steady_clock::now();
      const std::chrono::duration<double> took = now - std::exchange(start, now);
      const double fits = std::exchange(untimed, 0) * kWaveSeconds / took.count();
      const uint most = std::min(kMostGrowth * size_, most_items_);
      size_ = whole_queues(
          static_cast<uint64_t>(std::min<double>(std::max<double>(fits, kFirstWave), most)));
      is_growing_ = size_ == most && most < most_items_;
    }
    items_in_wave_ = std::min(size_, items.count - first);
    queue.launch("begin_wave", 1, items.firsts, items.owners, unit, first, first + items_in_wave_,
                 state);
    enqueue();
    ++queue.counters.waves;
    untimed += items_in_wave_;
  }
}

}  // namespace vbake::kernel
