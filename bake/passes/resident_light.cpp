#include "bake/passes/resident_light.h"

#include "bake/passes/memory_folder.h"

namespace vbake {
namespace {

std::vector<uint32_t> list_block_rows(const BlockTable& table) {
  std::vector<uint32_t> rows{0};
  for (const Block& block : table.blocks) rows.push_back(block.rows.end());
  return rows;
}

}  // namespace

ResidentLight::ResidentLight(kernel::GpuDevice& device, const BakeJob& job, const BlockTable& table)
    : copies_all(job.paths.scratch == job.paths.work &&
                 MemoryFolder::around(job.paths.scratch) == nullptr),
      bake(device, list_block_rows(table), copies_all),
      shards_(job.shards),
      done_(job.constants.bounces + 1) {}

}  // namespace vbake
