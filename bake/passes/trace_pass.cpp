#include "bake/passes/chunks.h"
#include "bake/passes/passes.h"
#include "kernels/cpu/half.h"

#include "kernels/timeline.h"

namespace vbake {
namespace {

void write_block(PassWriter& file, size_t block, const kernel::TracedBlock& traced,
                 size_t columns) {
  file.add(stored::light(0), block, traced.light[0]);
  for (uint32_t bounces = 1; bounces < traced.light.size(); ++bounces) {
    file.add(stored::light(bounces), block, kernel::pack_rows(traced.light[bounces], columns));
    file.add(stored::links(bounces), block, traced.links[bounces - 1]);
  }
  file.add(stored::kSamples, block, traced.samples);
  file.add(stored::kFitSums, block, traced.fit_sums);
  if (!traced.links.empty()) file.add(stored::kPatchWeights, block, traced.patch_weights);
}

}  // namespace

uint64_t run_trace(PassInputs& inputs, uint32_t shard, const TaskProgress& progress) {
  const BakeJob& job = inputs.job();
  const PassReader& setup = inputs.setup();
  const std::vector<Range>& blocks = inputs.blocks();

  const Range own = inputs.blocks_of(shard);

  PassWriter file(job.file_of({PassKind::kTrace}, shard));
  std::mutex mutex;
  uint64_t rays = 0;
  double done = 0;
  const auto trace_batch = [&, traced = std::vector<kernel::TracedBlock>()](kernel::Lane& lane,
                                                                            Range batch) mutable {
    std::vector<kernel::BlockToTrace> planned;
    for (uint32_t block = batch.first; block < batch.end(); ++block)
      planned.push_back(plan_block(job.settings, blocks, block,
                                   setup.read<kernel::Patch>(stored::kPatches, block)));
    traced.resize(batch.count);
    {
      const Timed timed(SpanKind::kCompute, "trace");
      lane.trace(planned, traced);
    }
    for (uint32_t i = 0; i < batch.count; ++i)
      write_block(file, batch.first + i, traced[i], job.constants.row.columns);

    const std::lock_guard lock(mutex);
    for (const kernel::TracedBlock& block : traced) rays += block.rays;
    progress((done += batch.count) / own.count);
  };
  for_each_batch(inputs.devices_with_world(), job, own, trace_batch);
  file.commit();
  return rays;
}

}  // namespace vbake
