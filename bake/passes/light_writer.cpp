#include "bake/passes/light_writer.h"

#include "kernels/cpu/half.h"

namespace vbake {

LightWriter::LightWriter(PassInputs& inputs, uint32_t bounces, uint32_t shard)
    : job_(inputs.job()),
      setup_(inputs.setup()),
      blocks_(inputs.block_table().blocks),
      bounces_(bounces),
      own_(inputs.blocks_of(shard)),
      file_(inputs.create(Pass::with_light(bounces), shard)) {
  if (job_.shards == 1 || bounces < job_.constants.bounces) return;
  sums_.resize(own_.count);
  for (uint32_t earlier = 0; earlier < bounces; ++earlier)
    earlier_.emplace_back(job_.file_of(Pass::with_light(earlier), shard), setup_.origin());
}

void LightWriter::add_light(uint32_t block, std::span<const kernel::Vec4> rows) {
  const size_t columns = job_.constants.row.columns;
  // Other shards read single rows of the blocks that links end in.
  const bool is_linked =
      job_.shards > 1 && bounces_ < job_.constants.bounces && blocks_[block].fit == Fit::kArea;
  const size_t row_size = is_linked ? columns : 0;
  std::vector<kernel::Half4> halves;
  if (bounces_ == 0) {
    file_.add(stored::light(0), block, rows, row_size);
  } else {
    halves = kernel::pack_rows(rows, columns,
                               is_linked ? kernel::ZeroRows::kKept : kernel::ZeroRows::kLeftOut);
    file_.add(stored::light(bounces_), block, halves, row_size);
  }
  if (sums_.empty()) return;

  // The very sum that consolidate makes of the stored light.
  std::vector<kernel::Vec4> total;
  if (bounces_ > 0) {
    total.resize(rows.size());
    kernel::add_packed_rows(halves, columns, total);
    for (uint32_t earlier = bounces_; earlier-- > 0;)
      add_block_light(earlier_[earlier], earlier, block, columns, total);
    rows = total;
  }
  sums_[block - own_.first] =
      sum_signals(job_.constants.row, rows, setup_.read<float>(stored::kSeenAreas, block));
}

void LightWriter::commit() {
  file_.add(stored::kSignalSums, 0, sums_);
  file_.commit();
}

}  // namespace vbake
