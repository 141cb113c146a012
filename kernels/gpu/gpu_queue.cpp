#include "kernels/gpu/gpu_queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernels/timeline.h"

namespace vbake::kernel {
namespace {

constexpr size_t kMostItems = size_t{1} << 31;

size_t count_vec4s(size_t bytes) { return (bytes + sizeof(Vec4) - 1) / sizeof(Vec4); }

// Rounded apart, so that a need never reads the same as the room that it exceeds.
uint64_t megabytes_needed(uint64_t bytes) { return (bytes + 999'999) / 1'000'000; }
uint64_t megabytes_of_room(uint64_t bytes) { return bytes / 1'000'000; }

}  // namespace

GpuQueue::GpuQueue(DeviceInfo info, std::unique_ptr<Driver> driver)
    : info_(std::move(info)),
      driver_(std::move(driver)),
      budget_(driver_->free_memory()),
      track_(new_track()) {}

void GpuQueue::require_room(uint64_t bytes) const {
  if (bytes <= free_bytes()) return;
  throw DeviceFailure(
      fmt::format("{}: out of memory: the bake needs at least {} MB, and the device has {} MB free",
                  info_.name, megabytes_needed(used_ + bytes), megabytes_of_room(budget_)));
}

void GpuQueue::require_sane(bool is_possible) const {
  if (!is_possible) throw DeviceFailure(info_.name + ": it gave an answer that cannot be right");
}

Buffer GpuQueue::allocate(size_t bytes) {
  bytes = std::max<size_t>(count_vec4s(bytes), 1) * sizeof(Vec4);
  require_room(bytes);
  if (bytes > info_.largest_buffer)
    throw DeviceFailure(fmt::format(
        "{}: out of memory: the bake needs an array of {} MB, and the driver allows {} MB",
        info_.name, megabytes_needed(bytes), megabytes_of_room(info_.largest_buffer)));
  Buffer buffer = driver_->allocate(bytes);
  used_ += bytes;
  // CUDA waits for the queue before it frees memory.
  buffer.owner.reset(buffer.owner.get(), [this, bytes, memory = buffer.owner](void*) mutable {
    used_ -= bytes;
    counters.blocking_calls += std::exchange(is_busy_, false) ? 1 : 0;
    const UncountedTime waiting;
    memory.reset();
  });
  return buffer;
}

const Buffer& GpuQueue::reserve_bytes(Scratch scratch, size_t bytes) {
  Buffer& buffer = scratch_.at(static_cast<size_t>(scratch));
  if (buffer.bytes > 0 && buffer.bytes >= bytes) return buffer;
  buffer = {};
  const size_t roomy = bytes + bytes / 4;
  const bool has_room = roomy < std::min(free_bytes() / 4, info_.largest_buffer / 2);
  return buffer = allocate(has_room ? roomy : bytes);
}

void GpuQueue::clear(const Buffer& buffer, size_t bytes) {
  launch("clear", count_vec4s(bytes), buffer);
}

template <class Transfer>
size_t GpuQueue::transfer(const char* name, const std::vector<Transfer>& transfers) {
  size_t bytes = 0;
  for (const Transfer& one : transfers) bytes += one.bytes.size();
  if (bytes == 0 && !is_busy_) return 0;
  const Timed timed(SpanKind::kDevice, name, bytes);
  const UncountedTime waiting;
  ++counters.blocking_calls;
  is_busy_ = false;
  try {
    for (const Transfer& one : transfers) {
      if (!one.bytes.empty()) driver_->enqueue(one);
    }
  } catch (const DeviceFailure&) {
    driver_->wait();  // those that are queued still use the host's bytes
    throw;
  }
  record_kernels(driver_->wait());
  return bytes;
}

// Each entry point gets one span for all its launches since the last wait.
void GpuQueue::record_kernels(const KernelTimes& times) {
  int64_t end = microseconds_now();
  for (const auto& [entry, seconds] : times) {
    counters.kernel_seconds += seconds;
    const int64_t start = end - static_cast<int64_t>(seconds * 1e6);
    record_span({entry, SpanKind::kDevice, start, std::exchange(end, start), track_});
  }
}

void GpuQueue::write(const std::vector<Upload>& uploads) {
  counters.bytes_to_device += transfer("upload", uploads);
}

void GpuQueue::read(const std::vector<Download>& downloads) {
  counters.bytes_from_device += transfer("download", downloads);
}

void GpuQueue::wait() { transfer<Download>("wait", {}); }

std::vector<Buffer> GpuQueue::upload_all(const std::vector<std::span<const std::byte>>& arrays) {
  std::vector<Buffer> buffers;
  std::vector<Upload> uploads;
  uploads.reserve(arrays.size());
  for (const std::span<const std::byte> bytes : arrays)
    uploads.push_back({buffers.emplace_back(allocate(bytes.size())), bytes});
  write(uploads);
  return buffers;
}

void GpuQueue::launch_with(const char* entry, size_t threads, const Arguments& arguments) {
  if (threads > kMostItems)
    throw DeviceFailure(fmt::format("{}: {} would need {} threads", info_.name, entry, threads));
  ++counters.launches;
  is_busy_ = true;
  driver_->launch(entry, (threads + VB_GROUP_SIZE - 1) / VB_GROUP_SIZE, arguments);
}

void GpuQueue::scan(const Buffer& counts, size_t count, size_t level) {
  const size_t tiles = count / VB_SCAN_TILE + 1;
  const Buffer& tile_sums = reserve<uint>(Scratch::kTileSums + level, tiles);
  launch("scan_tiles", tiles, static_cast<uint>(count + 1), counts, tile_sums);
  if (tiles == 1) return;
  scan(tile_sums, tiles - 1, level + 1);
  launch("add_tile_sums", count + 1, counts, tile_sums);
}

void GpuQueue::scan(const Marks& marks, size_t words) {
  launch("count_marks", words, marks.bits, marks.before);
  scan(marks.before, words);
}

uint GpuQueue::scan_and_count(const Buffer& counts, size_t count) {
  scan(counts, count);
  uint total = 0;
  read({{counts, count, std::span(&total, 1)}});
  if (total > kMostItems)
    throw DeviceFailure(fmt::format("{}: a block takes more than the {} samples that a GPU allows",
                                    info_.name, kMostItems));
  return total;
}

}  // namespace vbake::kernel
