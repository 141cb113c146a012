#include "bake/parallel.h"
#include "bake/passes/chunks.h"
#include "bake/passes/light_writer.h"
#include "bake/passes/linked_light.h"
#include "bake/passes/passes.h"
#include "kernels/cpu/half.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

using Rows = std::vector<kernel::Vec4>;

// How many earlier bounces are held in memory at once. Any more take several sweeps over the shard.
constexpr uint32_t kSpansPerSweep = 4;

// A link that spans `span` bounces brings its target's light from bounce `bounce - span`.
class ShardBounce {
 public:
  ShardBounce(PassInputs& inputs, uint32_t bounce, uint32_t shard)
      : inputs_(inputs),
        job_(inputs.job()),
        bounce_(bounce),
        columns_(job_.constants.row.columns),
        own_(inputs.blocks_of(shard)),
        blocks_(inputs.block_table().blocks),
        trace_(inputs.open({PassKind::kTrace}, shard)),
        writer_(inputs, bounce, shard) {}

  void gather_on(kernel::ResidentBake& resident) {
    std::vector<uint32_t> spans(bounce_);
    std::iota(spans.begin(), spans.end(), 1);
    Rows rows;
    {
      const Timed timed(
          SpanKind::kCompute, "gather",
          resident.count_links(bounce_, own_.first, own_.end()) * sizeof(kernel::Link));
      rows = resident.bounce(bounce_, own_.first, own_.end(), [&](uint32_t block) {
        kernel::BlockToGather work;
        read_links(block, spans, true, work);
        return work;
      });
    }
    if (rows.empty()) return;
    parallel_for(own_.count, [&](size_t i) {
      const Range own = blocks_[own_.first + i].rows;
      writer_.add_light(
          own_.first + static_cast<uint32_t>(i),
          std::span(rows).subspan((own.first - blocks_[own_.first].rows.first) * columns_,
                                  own.count * columns_));
    });
  }

  void gather_from_files() {
    unfinished_.resize(own_.count);
    for (uint32_t first_span = 1; first_span <= bounce_; first_span += kSpansPerSweep) {
      const uint32_t last_span = std::min(first_span + kSpansPerSweep - 1, bounce_);
      std::vector<uint32_t> spans;
      std::vector<kernel::LightTable> tables;
      earlier_.clear();
      for (uint32_t span = first_span; span <= last_span; ++span) {
        if (trace_.count_bytes(stored::links(span)) == 0) continue;
        spans.push_back(span);
        tables.push_back(earlier_.emplace_back(read_earlier_light(span)).table);
      }
      for (const auto& device : inputs_.devices())
        device->set_earlier_light(job_.constants, tables);
      for_each_lane(inputs_, own_, [&](ChunkQueue& queue) {
        std::vector<kernel::BlockToGather> work;
        while (const std::optional<Range> chunk = queue.take_chunk())
          gather_chunk(queue.lane(), *chunk, spans, last_span == bounce_, work);
      });
    }
  }

  void commit() { writer_.commit(); }

 private:
  // A process that runs all shards reads the whole table once for them all.
  LinkedLight read_earlier_light(uint32_t span) {
    if (inputs_.runs_all_tasks() || job_.shards == 1) return {inputs_.area_light(bounce_ - span)};
    return read_linked_light(inputs_, bounce_ - span, trace_.read<uint64_t>(stored::targets(span)));
  }

  // Returns the bytes of the links.
  size_t read_links(uint32_t block, std::span<const uint32_t> spans, bool is_last_sweep,
                    kernel::BlockToGather& work) const {
    trace_.read(stored::kPatchWeights, block, work.patch_weights);
    if (is_last_sweep) trace_.read(stored::kSamples, block, work.samples);
    work.links.resize(spans.size());
    size_t bytes = 0;
    for (size_t s = 0; s < spans.size(); ++s) {
      trace_.read(stored::links(spans[s]), block, work.links[s]);
      bytes += std::span(work.links[s]).size_bytes();
    }
    return bytes;
  }

  void gather_chunk(kernel::Lane& lane, Range chunk, std::span<const uint32_t> spans,
                    bool is_last_sweep, std::vector<kernel::BlockToGather>& work) {
    work.resize(chunk.count);
    size_t bytes = 0;
    for (uint32_t block = chunk.first; block < chunk.end(); ++block) {
      Rows& rows = work[block - chunk.first].rows = std::move(unfinished_[block - own_.first]);
      if (rows.empty()) {
        rows.resize(blocks_[block].rows.count * columns_);
        kernel::add_packed_rows(trace_.read<kernel::Half4>(stored::light(bounce_), block), columns_,
                                rows);
      }
      bytes += read_links(block, spans, is_last_sweep, work[block - chunk.first]);
      for (size_t s = 0; s < spans.size(); ++s)
        earlier_[s].renumber(work[block - chunk.first].links[s]);
    }
    {
      const Timed timed(SpanKind::kCompute, "gather", bytes);
      lane.gather(work);
    }
    for (uint32_t i = 0; i < chunk.count; ++i) {
      if (is_last_sweep) {
        writer_.add_light(chunk.first + i, work[i].rows);
      } else {
        unfinished_[chunk.first + i - own_.first] = std::move(work[i].rows);
      }
    }
  }

  PassInputs& inputs_;
  const BakeJob& job_;
  const uint32_t bounce_;
  const size_t columns_;
  const Range own_;
  const std::vector<Block>& blocks_;
  const PassReader trace_;
  LightWriter writer_;
  std::vector<LinkedLight> earlier_;  // for the spans of this sweep
  std::vector<Rows> unfinished_;      // by block, between sweeps
};

}  // namespace

void run_bounce(PassInputs& inputs, uint32_t bounce, uint32_t shard) {
  inputs.forget_scene();
  ShardBounce own(inputs, bounce, shard);
  if (ResidentLight* resident = inputs.resident_light(bounce - 1)) {
    own.gather_on(resident->bake);
    resident->mark_done(bounce, shard);
  } else {
    own.gather_from_files();
  }
  own.commit();
}

}  // namespace vbake
