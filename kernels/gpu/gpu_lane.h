#pragma once

#include "kernels/device.h"
#include "kernels/gpu/driver.h"
#include "kernels/gpu/records.h"
#include "kernels/timeline.h"

namespace vbake::kernel {

// What a GPU's lanes share.
struct GpuState {
  std::unique_ptr<Driver> driver;
  size_t lane_memory = 0;  // the bytes allowed for each of a lane's two large buffers
  World world{};
  std::vector<Buffer> world_buffers;
  Arguments world_arguments;
  Constants constants{};
  std::vector<Buffer> earlier;
};

// The layout of one array of partial sums, counted in Vec4. See VB_SUMS_HATS.
struct SumsLayout {
  uint first_light = 0;
  uint size = 0;

  explicit SumsLayout(const Constants& constants)
      : first_light(VB_SUMS_SH_ERROR + (3 * constants.row.coefficients + 3) / 4),
        size(first_light + (constants.bounces + 1) * 3 * constants.row.columns) {}
};

// A queue with buffers that grow as they are needed.
class DeviceBuffers {
 public:
  enum Slot {
    kPatches,
    kItems,
    kResults,
    kPartialSums,
    kPatchSums,
    kHeads,
    kLinkCount,
    kLinks,
    kRuns,
    kSites,
    kTerms,
    kRows,
    kSlots
  };

  explicit DeviceBuffers(Driver& driver)
      : driver_(driver), queue_(driver.open_queue()), buffers_(kSlots) {}

  // Makes room for `count` values in a slot's buffer. The buffer's old contents are lost.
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

// For each site of a chunk, the terms that add up to its light, in a fixed order.
struct TermsBySite {
  std::vector<SiteTerms> sites;
  std::vector<SiteTerm> terms;

  // `weights` has an entry for each array of partial sums, and counts sites from the chunk's first.
  TermsBySite(size_t site_count, const std::vector<PatchWeights>& weights);
};

PatchWeights shift_sites(PatchWeights weights, size_t first_site);

// `wave` is how many work items a launch takes, and is adjusted to keep launches short.
void trace_on_gpu(const GpuState& state, DeviceBuffers& buffers, size_t& wave,
                  std::span<const BlockToTrace> blocks, std::span<TracedBlock> results);
void gather_on_gpu(const GpuState& state, DeviceBuffers& buffers, std::span<BlockToGather> blocks);

}  // namespace vbake::kernel
