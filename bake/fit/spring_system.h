#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/isa.h"
#include "kernels/transport/portable.h"

namespace vbake {

using SpringEnds = std::array<uint32_t, 2>;

// Some columns of a table, whose rows are `stride` long.
struct SolvedRows {
  std::span<kernel::Vec4> values;
  size_t stride = 1;
  std::vector<uint32_t> columns{0};
};

// Masses joined by springs. Its solution moves each row u from its start s to where mass * (u - s),
// plus stiffness * (u - other end) for each of its springs, is zero. A row with no mass stays
// fixed, and must have no spring.
class SpringSystem {
 public:
  SpringSystem(std::span<const double> masses, std::span<const SpringEnds> springs,
               kernel::Isa isa);

  // One for each spring. Some may be negative, but the system must stay positive definite.
  void set_stiffness(std::span<const double> stiffness);

  // The row's mass as a share of its mass and stiffness together.
  std::vector<float> list_mass_shares() const;

  // Improves `rows` for `steps` steps at the most. An empty `starts` means the rows as they come.
  // Every column goes through the same linear map, with the same bits on any number of threads.
  void solve(const SolvedRows& rows, int steps, std::span<const kernel::Vec4> starts = {}) const;

 private:
  template <size_t kColumns>
  class Solver;

  struct Neighbour {
    uint32_t node = 0;
    float weight = 0;  // the spring's stiffness over the node's diagonal
  };

  std::span<const Neighbour> neighbours_of(size_t node) const {
    return std::span(neighbours_).subspan(firsts_[node], firsts_[node + 1] - firsts_[node]);
  }

  kernel::Isa isa_;

  // A sparse (CSR) matrix whose nodes are the rows that have mass.
  size_t row_count_;
  std::vector<uint32_t> rows_;
  std::vector<double> masses_;
  std::vector<double> diagonal_;
  std::vector<uint32_t> islands_;  // no spring joins two of them
  uint32_t island_count_ = 0;
  std::vector<size_t> firsts_;
  std::vector<Neighbour> neighbours_;
  std::vector<uint32_t> springs_;  // by entry of `neighbours_`
};

}  // namespace vbake
