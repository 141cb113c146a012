#pragma once

#include <set>

#include "bake/passes/bake_job.h"
#include "bake/setup/blocks.h"
#include "kernels/gpu/resident_bake.h"

namespace vbake {

// A bake that stays on a GPU, and which of its shards are there. Those that an earlier run left in
// the work folder are not, and then the bounces go through the files.
class ResidentLight {
 public:
  ResidentLight(kernel::GpuDevice& device, const BakeJob& job, const BlockTable& table);

  void mark_done(uint32_t bounces, uint32_t shard) { done_.at(bounces).insert(shard); }
  bool has_all_of(uint32_t bounces) const { return done_.at(bounces).size() == shards_; }

  // Whether files that are already written lack light that is here.
  bool has_only_copy() const { return !copies_all && !done_.front().empty(); }

  const bool copies_all;  // into the passes' files, if they outlive the bake
  kernel::ResidentBake bake;

 private:
  uint32_t shards_;
  std::vector<std::set<uint32_t>> done_;  // by bounces
};

}  // namespace vbake
