#pragma once

#include <deque>

#include "bake/fit/signals.h"
#include "bake/passes/pass_inputs.h"

namespace vbake {

// Writes one shard's file of the pass that completes the light of exactly `bounces` bounces. Where
// there are several shards, the last such pass also sums each block's signals, so that no shard of
// consolidate needs the light of the others.
class LightWriter {
 public:
  LightWriter(PassInputs& inputs, uint32_t bounces, uint32_t shard);

  // Any thread may call it.
  void add_light(uint32_t block, std::span<const kernel::Vec4> rows);

  PassWriter& file() { return file_; }
  void commit();

 private:
  const BakeJob& job_;
  const PassReader& setup_;
  const std::vector<Block>& blocks_;
  const uint32_t bounces_;
  const Range own_;
  PassWriter file_;
  std::vector<SignalSum> sums_;     // by own block; empty where none are stored
  std::deque<PassReader> earlier_;  // by bounces
};

}  // namespace vbake
