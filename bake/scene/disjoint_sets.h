#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace vbake {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // The representative of the set that contains `member`.
  uint32_t root(uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // The lowest member stays the representative, which keeps the paths of a mesh's sets short.
  void join(uint32_t a, uint32_t b) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    parents_[high] = low;
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace vbake
