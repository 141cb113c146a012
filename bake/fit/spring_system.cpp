// Jacobi-preconditioned conjugate gradients, over all columns as one vector. A library's solver
// would give each column its own step lengths, and walk the matrix once for each column.
#include "bake/fit/spring_system.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bake/parallel.h"
#include "kernels/transport/world.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kTolerance = 0.002;  // relative to the initial residual

// A dot product of rows with every column normalised, so that a bright lamp's column does not
// decide alone when the solver has converged.
class ScaledRowDot {
 public:
  ScaledRowDot(std::span<const Vec4> rows, size_t columns) : scales_(columns, 1e-30F) {
    for (size_t row = 0; row < rows.size(); row += columns) {
      for (size_t c = 0; c < columns; ++c) {
        const Vec4& v = rows[row + c];
        scales_[c] =
            std::max({scales_[c], std::abs(v.x), std::abs(v.y), std::abs(v.z), std::abs(v.w)});
      }
    }
    for (float& scale : scales_) scale = 1 / scale;
  }

  double operator()(const Vec4* a, const Vec4* b) const {
    Vec4 sum{};
    for (size_t c = 0; c < scales_.size(); ++c)
      sum = sum + (a[c] * scales_[c]) * (b[c] * scales_[c]);
    return double{sum.x} + sum.y + sum.z + sum.w;
  }

 private:
  std::vector<float> scales_;
};

// A node's row less its neighbours' weighted rows. Three columns at a time stay in registers.
template <class Neighbours>
void subtract_neighbours(Neighbours neighbours, const Vec4* rows, size_t node, size_t columns,
                         Vec4* result) {
  size_t c = 0;
  for (; c + 3 <= columns; c += 3) {
    const Vec4* own = &rows[node * columns + c];
    std::array sums{own[0], own[1], own[2]};
    for (const auto [other, weight] : neighbours) {
      for (size_t i = 0; i < 3; ++i) sums[i] = sums[i] + rows[other * columns + c + i] * -weight;
    }
    std::ranges::copy(sums, result + c);
  }
  for (; c < columns; ++c) {
    Vec4 sum = rows[node * columns + c];
    for (const auto [other, weight] : neighbours) sum = sum + rows[other * columns + c] * -weight;
    result[c] = sum;
  }
}

}  // namespace

SpringSystem::SpringSystem(std::span<const double> masses, std::span<const SpringEnds> springs)
    : row_count_(masses.size()) {
  std::vector<uint32_t> nodes(masses.size(), VB_NONE);
  for (uint32_t row = 0; row < masses.size(); ++row) {
    if (masses[row] == 0) continue;
    nodes[row] = static_cast<uint32_t>(rows_.size());
    rows_.push_back(row);
    masses_.push_back(masses[row]);
  }
  diagonal_ = masses_;
  firsts_.resize(rows_.size() + 1);
  for (const SpringEnds& ends : springs) {
    for (const uint32_t row : ends) ++firsts_[nodes[row] + 1];
  }
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  neighbours_.resize(firsts_.back());
  springs_.resize(firsts_.back());
  std::vector<size_t> next = firsts_;
  for (uint32_t spring = 0; spring < springs.size(); ++spring) {
    for (size_t end = 0; end < 2; ++end) {
      const size_t entry = next[nodes[springs[spring][end]]]++;
      neighbours_[entry].node = nodes[springs[spring][1 - end]];
      springs_[entry] = spring;
    }
  }
}

void SpringSystem::set_stiffness(std::span<const double> stiffness) {
  parallel_for_batched(rows_.size(), [&](size_t node) {
    double diagonal = masses_[node];
    for (size_t i = firsts_[node]; i < firsts_[node + 1]; ++i) diagonal += stiffness[springs_[i]];
    for (size_t i = firsts_[node]; i < firsts_[node + 1]; ++i)
      neighbours_[i].weight = static_cast<float>(stiffness[springs_[i]] / diagonal);
    diagonal_[node] = diagonal;
  });
}

std::vector<float> SpringSystem::list_mass_shares() const {
  std::vector<float> shares(row_count_, 1);
  for (size_t node = 0; node < rows_.size(); ++node)
    shares[rows_[node]] = static_cast<float>(masses_[node] / diagonal_[node]);
  return shares;
}

void SpringSystem::solve(size_t columns, std::span<Vec4> rows, int steps,
                         std::span<const Vec4> starts) const {
  const size_t count = rows_.size();
  const ScaledRowDot dot_rows(rows, columns);
  const auto row_of = [&](size_t node) { return &rows[rows_[node] * columns]; };
  std::vector<Vec4> residual(count * columns);
  const double size =
      parallel_sum(count, [&](size_t n) { return diagonal_[n] * dot_rows(row_of(n), row_of(n)); });
  double squared_residual = parallel_sum(count, [&](size_t n) {
    Vec4* own = &residual[n * columns];
    const auto mass = static_cast<float>(masses_[n] / diagonal_[n]);
    for (size_t c = 0; c < columns && !starts.empty(); ++c)
      own[c] = (starts[rows_[n] * columns + c] + row_of(n)[c] * -1) * mass;
    for (const auto [other, weight] : neighbours_of(n)) {
      for (size_t c = 0; c < columns; ++c)
        own[c] = own[c] + (row_of(other)[c] + row_of(n)[c] * -1) * weight;
    }
    return diagonal_[n] * dot_rows(own, own);
  });
  std::vector<Vec4> direction = residual;
  std::vector<Vec4> product(residual.size());
  const double goal = std::max(kTolerance * kTolerance * squared_residual, 1e-14 * size);
  for (int step = 0; step < steps && squared_residual > goal; ++step) {
    const double curvature = parallel_sum(count, [&](size_t n) {
      Vec4* own = &product[n * columns];
      subtract_neighbours(neighbours_of(n), direction.data(), n, columns, own);
      return diagonal_[n] * dot_rows(own, &direction[n * columns]);
    });
    if (!(curvature > 0)) break;
    const auto step_length = static_cast<float>(squared_residual / curvature);
    const double before = std::exchange(squared_residual, parallel_sum(count, [&](size_t n) {
                                          for (size_t i = n * columns; i < (n + 1) * columns; ++i)
                                            residual[i] = residual[i] + product[i] * -step_length;
                                          return diagonal_[n] * dot_rows(&residual[n * columns],
                                                                         &residual[n * columns]);
                                        }));
    const auto beta = static_cast<float>(squared_residual / before);
    parallel_for_batched(count, [&](size_t n) {
      for (size_t c = 0, i = n * columns; c < columns; ++c, ++i) {
        row_of(n)[c] = row_of(n)[c] + direction[i] * step_length;
        direction[i] = residual[i] + direction[i] * beta;
      }
    });
  }
}

}  // namespace vbake
