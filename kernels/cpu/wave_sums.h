#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "kernels/transport/wave.h"

namespace vbake::kernel {

// The partial sums of one wave: a set for each run of paths that have one patch and depth. They
// stay in the cache, and no float sum grows long enough to lose precision.
class WaveSums {
 public:
  struct Owner {
    uint patch;
    uint depth;
  };

  explicit WaveSums(const RowLayout& row)
      : size_(3 + size_t{3} * row.columns), values_(new Vec4[VB_QUEUE_SIZE * size_]) {}

  // Gives each of the wave's paths its sums, all zero.
  void assign(Wave& wave, uint paths) {
    uint last = VB_NONE;
    Owner previous{VB_NONE, 0};
    for (uint i = 0; i < paths; ++i) {
      const Owner owner{wave.paths.patch[i], wave.paths.depth[i]};
      last += ((owner.patch ^ previous.patch) | (owner.depth ^ previous.depth)) != 0 ? 1 : 0;
      owners_[wave.sums[i] = last] = previous = owner;
    }
    count_ = last + 1;
    std::fill_n(values_.get(), count_ * size_, Vec4{});
  }

  std::span<const Owner> owners() const { return {owners_.data(), count_}; }

  // Each has a row for each corner of the patch.
  Vec4* moments_of(size_t sums) const { return &values_[sums * size_]; }
  Vec4* light_of(size_t sums) const { return moments_of(sums) + 3; }

 private:
  size_t size_;
  std::unique_ptr<Vec4[]> values_;
  std::array<Owner, VB_QUEUE_SIZE> owners_{};
  uint count_ = 0;
};

}  // namespace vbake::kernel
