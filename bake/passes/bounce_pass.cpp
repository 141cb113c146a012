#include "bake/passes/chunks.h"
#include "bake/passes/passes.h"
#include "kernels/block_plan.h"
#include "kernels/cpu/half.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

using Rows = std::vector<kernel::Vec4>;

// How many earlier bounces are held in memory at once. Any more take several sweeps over the shard.
constexpr uint32_t kSpansPerSweep = 4;

}  // namespace

void run_bounce(PassInputs& inputs, uint32_t bounce, uint32_t shard) {
  inputs.forget_scene();
  const BakeJob& job = inputs.job();
  const Range own = inputs.blocks_of(shard);
  const std::vector<Block>& blocks = inputs.block_table().blocks;
  const PassReader trace(job.file_of({PassKind::kTrace}, shard));
  PassWriter file(job.file_of({PassKind::kBounce, bounce}, shard));

  const size_t columns = job.constants.row.columns;
  std::vector<Rows> unfinished(own.count);
  for (uint32_t first_span = 1; first_span <= bounce; first_span += kSpansPerSweep) {
    // A link that spans `span` bounces brings its target's light from bounce `bounce - span`.
    const uint32_t last_span = std::min(first_span + kSpansPerSweep - 1, bounce);
    std::vector<uint32_t> spans;
    std::vector<kernel::LightTable> earlier;
    for (uint32_t span = first_span; span <= last_span; ++span) {
      if (!trace.has(stored::links(span))) continue;
      spans.push_back(span);
      earlier.push_back(inputs.linked_light(bounce - span));
    }
    for (const auto& device : inputs.devices()) device->set_earlier_light(job.constants, earlier);

    const auto read_block = [&](uint32_t block, kernel::BlockToGather& work) {
      work.rows = std::move(unfinished[block - own.first]);
      if (first_span == 1) {
        work.rows.resize(blocks[block].rows.count * columns);
        kernel::add_packed_rows(trace.read<kernel::Half4>(stored::light(bounce), block), columns,
                                work.rows);
      }
      trace.read(stored::kPatchWeights, block, work.patch_weights);
      work.links.resize(spans.size());
      for (size_t s = 0; s < spans.size(); ++s)
        trace.read(stored::links(spans[s]), block, work.links[s]);
    };
    const auto gather_chunk = [&](kernel::Lane& lane, Range chunk,
                                  std::vector<kernel::BlockToGather>& work) {
      work.resize(chunk.count);
      for (uint32_t i = 0; i < chunk.count; ++i) read_block(chunk.first + i, work[i]);
      {
        const Timed timed(SpanKind::kCompute, "gather");
        lane.gather(work);
      }
      for (uint32_t i = 0; i < chunk.count; ++i) {
        if (last_span == bounce) {
          kernel::balance_differences(
              job.constants.row, trace.read<kernel::SiteSamples>(stored::kSamples, chunk.first + i),
              work[i].rows);
          file.add(stored::light(bounce), chunk.first + i,
                   kernel::pack_rows(work[i].rows, columns));
        } else {
          unfinished[chunk.first + i - own.first] = std::move(work[i].rows);
        }
      }
    };
    for_each_lane(inputs.devices(), job, own, [&](ChunkQueue& queue) {
      std::vector<kernel::BlockToGather> work;
      while (const std::optional<Range> chunk = queue.take_chunk())
        gather_chunk(queue.lane(), *chunk, work);
    });
  }
  file.commit();
}

}  // namespace vbake
