#include "bake/passes/chunks.h"
#include "bake/passes/light_writer.h"
#include "bake/passes/linked_light.h"
#include "bake/passes/passes.h"
#include "kernels/cpu/half.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

// A block has no light or no links, if they stay on a GPU.
void write_block(LightWriter& writer, uint32_t block, const kernel::TracedBlock& traced,
                 size_t columns) {
  if (!traced.light.empty()) writer.add_light(block, traced.light[0]);
  PassWriter& file = writer.file();
  for (uint32_t bounces = 1; bounces < traced.light.size(); ++bounces)
    file.add(stored::light(bounces), block, kernel::pack_rows(traced.light[bounces], columns));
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

  LightWriter writer(inputs, 0, shard);
  // By the bounces that links span, less one. A lone shard's links name nearly every row.
  std::vector<RowSet> targets(job.shards > 1 ? job.constants.bounces : 0,
                              make_row_set(table.site_count()));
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
      for (uint32_t i = 0; i < chunk->count; ++i) {
        write_block(writer, chunk->first + i, traced[i], job.constants.row.columns);
        for (size_t s = 0; s < std::min(targets.size(), traced[i].links.size()); ++s)
          add_targets(traced[i].links[s], targets[s]);
      }

      const std::lock_guard lock(mutex);
      for (const kernel::TracedBlock& block : traced) rays += block.rays;
      progress((done += chunk->count) / own.count);
    }
  });
  for (uint32_t span = 1; span <= targets.size(); ++span)
    writer.file().add(stored::targets(span), 0, targets[span - 1]);
  writer.commit();
  if (resident != nullptr) resident->mark_done(0, shard);
  return rays;
}

}  // namespace vbake
