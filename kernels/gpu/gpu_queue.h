#pragma once

#include <array>

#include "kernels/device_counters.h"
#include "kernels/gpu/driver.h"
#include "kernels/gpu/records.h"

namespace vbake::kernel {

// Working memory, which is kept from one chunk to the next.
enum class Scratch {
  kQueues,
  kWaveState,
  kLiveSlots,
  kPathRows,
  kInput,
  kOutput,
  kPlans,
  kPointPlans,
  kRuns,
  kFirstSamples,
  kFirstPoints,
  kKept,
  kKeptBefore,
  kLinkMarks,
  kLinkMarksBefore,
  kUnitSums,
  kPatchSums,
  kSiteMoments,
  kRows,
  kFoundLinks,                  // one for each of up to four rounds
  kTileSums = kFoundLinks + 4,  // one for each of up to six levels of a scan
  kEnd = kTileSums + 6
};

constexpr Scratch operator+(Scratch first, size_t more) {
  return static_cast<Scratch>(static_cast<size_t>(first) + more);
}

// A bit for each of some items, and the number of set bits before each word.
struct Marks {
  Buffer bits;
  Buffer before;
};

inline uint count_words_of_marks(uint items) {
  return (items + VB_MARKS_PER_WORD - 1) / VB_MARKS_PER_WORD;
}

// A driver, with an account of its memory and a count of its calls. It must outlive its buffers.
class GpuQueue {
 public:
  GpuQueue(DeviceInfo info, std::unique_ptr<Driver> driver);

  const DeviceInfo& info() const { return info_; }
  uint64_t free_bytes() const { return budget_ - used_; }

  // Throws unless there is room for so many bytes more. The message has both sizes.
  void require_room(uint64_t bytes) const;

  // Throws unless what the device has reported is possible.
  void require_sane(bool is_possible) const;

  Buffer allocate(size_t bytes);

  // Makes room for `count` values. The old contents may be lost.
  template <class T>
  const Buffer& reserve(Scratch scratch, size_t count) {
    return reserve_bytes(scratch, count * sizeof(T));
  }
  void release_scratch() { scratch_.fill({}); }

  void clear(const Buffer& buffer, size_t bytes);

  // Each of these waits once, until the queue is done.
  void write(const std::vector<Upload>& uploads);
  void read(const std::vector<Download>& downloads);
  std::vector<Buffer> upload_all(const std::vector<std::span<const std::byte>>& arrays);

  template <class... Lists>
  std::vector<Buffer> upload(const Lists&... lists) {
    return upload_all({std::as_bytes(std::span(lists))...});
  }

  // Each entry point takes its number of threads first.
  template <class... Values>
  void launch(const char* entry, size_t threads, const Values&... values) {
    if (threads > 0) launch_with(entry, threads, Arguments(static_cast<uint>(threads), values...));
  }

  // Turns `count` counts into the first item of each, and puts the total after them.
  void scan(const Buffer& counts, size_t count, size_t level = 0);

  // The same, and waits for the total.
  uint scan_and_count(const Buffer& counts, size_t count);

  // Fills `marks.before`.
  void scan(const Marks& marks, size_t words);

  void wait();

  DeviceCounters counters;

 private:
  const Buffer& reserve_bytes(Scratch scratch, size_t bytes);
  void launch_with(const char* entry, size_t threads, const Arguments& arguments);
  void record_kernels(const KernelTimes& times);

  // Returns the bytes moved.
  template <class Transfer>
  size_t transfer(const char* name, const std::vector<Transfer>& transfers);

  DeviceInfo info_;
  std::unique_ptr<Driver> driver_;
  uint64_t budget_;
  uint32_t track_;  // in the timeline
  uint64_t used_ = 0;
  bool is_busy_ = false;
  std::array<Buffer, static_cast<size_t>(Scratch::kEnd)> scratch_;
};

}  // namespace vbake::kernel
