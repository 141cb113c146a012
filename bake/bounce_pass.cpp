#include "bake/parallel.h"
#include "bake/passes.h"
#include "kernels/cpu/gather_block.h"
#include "kernels/cpu/half.h"

namespace vbake {
namespace {

using Rows = std::vector<kernel::Vec4>;

// How many earlier bounces are held at once. More than these take several sweeps over the shard.
constexpr uint32_t kSpansPerSweep = 4;

struct Scratch {
  std::vector<kernel::Spread> spreads;
  std::vector<kernel::Link> links;
};

}  // namespace

void run_bounce(PassInputs& inputs, uint32_t bounce, uint32_t shard) {
  const Job& job = inputs.job();
  const Range own = job.blocks_of(shard, inputs.blocks().size());
  const PassReader trace(job.file_of({PassKind::kTrace}, shard));
  PassWriter file(job.file_of({PassKind::kBounce, bounce}, shard));

  const size_t columns = job.constants.row.columns;
  std::vector<Rows> unfinished(own.count);
  for (uint32_t first_span = 1; first_span <= bounce; first_span += kSpansPerSweep) {
    // A link that spans some bounces brings the light of that many fewer.
    const uint32_t last_span = std::min(first_span + kSpansPerSweep - 1, bounce);
    std::map<uint32_t, std::shared_ptr<const Rows>> earlier;
    for (uint32_t span = first_span; span <= last_span; ++span) {
      if (trace.has(stored::links(span))) earlier[span] = inputs.light(bounce - span);
    }

    parallel_for_with<Scratch>(own.count, [&](size_t i, Scratch& scratch) {
      const size_t block = own.first + i;
      Rows rows = std::move(unfinished[i]);
      if (first_span == 1) {
        const auto traced = trace.read<kernel::Half4>(stored::light(bounce), block);
        rows.resize(inputs.blocks()[block].count * columns);
        kernel::unpack_rows(traced, columns, rows);
      }
      if (!earlier.empty()) trace.read(stored::kSpreads, block, scratch.spreads);
      for (const auto& [span, light] : earlier) {
        trace.read(stored::links(span), block, scratch.links);
        kernel::gather_block(job.isa, job.constants, scratch.links, scratch.spreads, *light, rows);
      }
      if (last_span == bounce) {
        file.add(stored::light(bounce), block, kernel::pack_rows(rows, columns));
      } else {
        unfinished[i] = std::move(rows);
      }
    });
  }
  file.commit();
}

}  // namespace vbake
