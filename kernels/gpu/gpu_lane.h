#pragma once

#include "kernels/device.h"
#include "kernels/gpu/driver.h"
#include "kernels/gpu/records.h"
#include "kernels/timeline.h"

namespace vbake::kernel {

// What a GPU's lanes share.
struct GpuState {
  std::unique_ptr<Driver> driver;
  size_t lane_memory = 0;  // for each of a lane's two large buffers
  World world{};
  std::vector<Buffer> world_buffers;
  Arguments world_arguments;
  Constants constants{};
  std::vector<Buffer> earlier;
};

// In Vec4. See VB_SHEET_DRIFT.
struct SheetLayout {
  uint first_sum = 0;
  uint size = 0;

  explicit SheetLayout(const Constants& is)
      : first_sum(VB_SHEET_DRIFT + (3 * is.row.coefficients + 3) / 4),
        size(first_sum + (is.bounces + 1) * 3 * is.row.columns) {}
};

// A queue with buffers that grow as they are needed.
class Workbench {
 public:
  enum Slot {
    kPatches,
    kChores,
    kResults,
    kSheets,
    kPatchSheets,
    kHeads,
    kLinkCount,
    kLinks,
    kRuns,
    kSites,
    kShares,
    kRows,
    kSlots
  };

  explicit Workbench(Driver& driver)
      : driver_(driver), queue_(driver.open_queue()), buffers_(kSlots) {}

  // What it held before is lost.
  template <class T>
  const Buffer& reserve(Slot slot, size_t count) {
    Buffer& buffer = buffers_[slot];
    if (buffer.bytes <= count * sizeof(T)) {
      buffer = {};
      buffer = driver_.allocate(count * sizeof(T) / 8 * 9 + 1024);
    }
    return buffer;
  }

  const Buffer& zeros(Slot slot, size_t vec4s) {
    launch("clear", vec4s, reserve<Vec4>(slot, vec4s));
    return buffers_[slot];
  }

  template <class List>
  const Buffer& upload(Slot slot, const List& values) {
    const Buffer& buffer = reserve<typename List::value_type>(slot, values.size());
    const Timed timed(SpanKind::kDevice, "upload", std::span(values).size_bytes());
    if (!values.empty()) queue_->write(buffer, std::as_bytes(std::span(values)));
    return buffer;
  }

  template <class T>
  std::vector<T> download(Slot slot, size_t count) {
    const Timed timed(SpanKind::kDevice, "download", count * sizeof(T));
    std::vector<T> values(count);
    if (count > 0) queue_->read(buffers_[slot], std::as_writable_bytes(std::span(values)));
    return values;
  }

  // Each entry point takes its number of threads first.
  template <class... Values>
  void launch(const char* entry, size_t threads, const Values&... values) {
    if (threads == 0) return;
    const Timed timed(SpanKind::kDevice, entry);
    queue_->launch(entry, (threads + VB_GROUP_SIZE - 1) / VB_GROUP_SIZE,
                   Arguments(static_cast<uint>(threads), values...));
  }

 private:
  Driver& driver_;
  std::unique_ptr<Queue> queue_;
  std::vector<Buffer> buffers_;
};

// For each site of a batch, the corners of sheets that add to it, in the order of the sheets.
struct SiteShares {
  std::vector<Span> sites;
  std::vector<Share> shares;

  // `by_sheet` counts its sites from the batch's first.
  SiteShares(size_t site_count, const std::vector<Spread>& by_sheet);
};

Spread shift_sites(Spread spread, size_t first_site);

// `wave` is how many chores a launch takes, and is adjusted to keep launches short.
void trace_on_gpu(const GpuState& state, Workbench& bench, size_t& wave,
                  std::span<const BlockToTrace> blocks, std::span<TracedBlock> results);
void gather_on_gpu(const GpuState& state, Workbench& bench, std::span<BlockToGather> blocks);

}  // namespace vbake::kernel
