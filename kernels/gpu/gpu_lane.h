#pragma once

#include <mutex>
#include <optional>

#include "kernels/gpu/chunk_trace.h"

namespace vbake::kernel {

// What a GPU's lanes share. They take turns at the queue.
struct GpuState {
  GpuState(const DeviceInfo& info, std::unique_ptr<Driver> driver)
      : queue(info, std::move(driver)) {}

  std::mutex mutex;
  GpuQueue queue;
  std::optional<Waves> waves;
  Constants constants{};  // for a gather
  std::vector<Buffer> earlier;
};

// A lane packs a chunk before its turn, and unpacks the results after it.
class GpuLane : public Lane {
 public:
  explicit GpuLane(GpuState& state) : state_(state) {}

  void trace(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) override;
  void gather(std::span<BlockToGather> blocks) override;

  // Called within the lane's turn. It may keep the links, and returns whether the results need
  // them.
  using OfferLinks = std::function<bool(const ChunkLinks&)>;

  // Traces into `tables` from `first_row` on or, if that is null, into working memory.
  // The results' light is empty unless `copies_light`.
  void trace_into(const DeviceTables* tables, uint first_row, bool copies_light,
                  const OfferLinks& offer_links, std::span<const BlockToTrace> blocks,
                  std::span<TracedBlock> results);

 private:
  void pack_input(std::span<const BlockToTrace> blocks);
  void unpack_output(std::span<const BlockToTrace> blocks, std::span<TracedBlock> results) const;

  GpuState& state_;
  ChunkInput input_;
  std::vector<uint> output_;
  std::vector<Vec4> rows_;
};

}  // namespace vbake::kernel
