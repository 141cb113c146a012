#include "bake/passes/chunks.h"
#include "bake/passes/passes.h"
#include "kernels/cpu/half.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

// A block has no light or no links, if they stay on a GPU.
void write_block(PassWriter& file, size_t block, const kernel::TracedBlock& traced,
                 const kernel::RowLayout& layout) {
  if (!traced.light.empty()) file.add(stored::light(0), block, traced.light[0]);
  for (uint32_t bounces = 1; bounces < traced.light.size(); ++bounces)
    file.add(stored::light(bounces), block,
             kernel::pack_rows(traced.light[bounces], layout.columns));
  for (uint32_t span = 1; span <= traced.links.size(); ++span)
    file.add(stored::links(span), block, traced.links[span - 1]);
  file.add(stored::kSamples, block, traced.samples);
  file.add(stored::kFitSums, block, traced.fit_sums);
  if (!traced.links.empty()) file.add(stored::kPatchWeights, block, traced.patch_weights);
}

}  // namespace

uint64_t run_trace(PassInputs& inputs, uint32_t shard, const TaskProgress& progress) {
  const BakeJob& job = inputs.job();
  const BlockTable& table = inputs.block_table();
  const Range own = inputs.blocks_of(shard);

  PassWriter file(job.file_of({PassKind::kTrace}, shard));
  std::mutex mutex;
  uint64_t rays = 0;
  double done = 0;
  ResidentLight* resident = inputs.prepare_trace();
  for_each_lane(inputs, own, [&](ChunkQueue& queue) {
    std::vector<kernel::BlockToTrace> planned;
    std::vector<kernel::TracedBlock> traced;
    while (const std::optional<Range> chunk = queue.take_chunk()) {
      kernel::Lane& lane = queue.lane();
      planned.resize(chunk->count);
      for (uint32_t i = 0, block = chunk->first; i < chunk->count; ++i, ++block) {
        planned[i] = plan_block(job.settings, table, block,
                                inputs.make_patches_of(block, std::move(planned[i].patches)));
      }
      traced.resize(chunk->count);
      {
        const Timed timed(SpanKind::kCompute, "trace");
        if (resident != nullptr) {
          resident->bake.trace(lane, chunk->first, planned, traced);
        } else {
          lane.trace(planned, traced);
        }
      }
      for (uint32_t i = 0; i < chunk->count; ++i)
        write_block(file, chunk->first + i, traced[i], job.constants.row);

      const std::lock_guard lock(mutex);
      for (const kernel::TracedBlock& block : traced) rays += block.rays;
      progress((done += chunk->count) / own.count);
    }
  });
  file.commit();
  if (resident != nullptr) resident->mark_done(0, shard);
  return rays;
}

}  // namespace vbake
