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

constexpr int kMaxIterations = 100;
constexpr double kTolerance = 0.005;  // relative to the initial residual

struct Neighbour {
  uint32_t node = 0;
  float weight = 0;
};

// A sparse (CSR) matrix over the rows that have mass, scaled to a unit diagonal.
struct SpringMatrix {
  std::vector<uint32_t> rows;
  std::vector<float> diagonal;  // before the scaling
  std::vector<size_t> starts;
  std::vector<Neighbour> neighbours;

  std::span<const Neighbour> of(size_t node) const {
    return std::span(neighbours).subspan(starts[node], starts[node + 1] - starts[node]);
  }
};

SpringMatrix assemble_springs(std::span<const double> masses, std::span<const Spring> springs) {
  SpringMatrix matrix;
  std::vector<uint32_t> nodes(masses.size(), VB_NONE);
  for (uint32_t row = 0; row < masses.size(); ++row) {
    if (masses[row] == 0) continue;
    nodes[row] = static_cast<uint32_t>(matrix.rows.size());
    matrix.rows.push_back(row);
    matrix.diagonal.push_back(static_cast<float>(masses[row]));
  }
  std::vector<size_t> starts(matrix.rows.size() + 1);
  for (const Spring& spring : springs) {
    ++starts[nodes[spring.a] + 1];
    ++starts[nodes[spring.b] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<size_t> ends = starts;
  std::vector<Neighbour> listed(starts.back());
  const auto add = [&](uint32_t node, uint32_t other, float stiffness) {
    // Merge duplicates: an edge is listed once for each of its triangles, which are seldom far
    // apart in the list.
    size_t i = ends[node] - std::min<size_t>(ends[node] - starts[node], 8);
    while (i < ends[node] && listed[i].node != other) ++i;
    if (i == ends[node]) listed[ends[node]++] = {other, 0};
    listed[i].weight += stiffness;
    matrix.diagonal[node] += stiffness;
  };
  for (const auto& [a, b, stiffness] : springs) {
    if (a == b) continue;
    add(nodes[a], nodes[b], stiffness);
    add(nodes[b], nodes[a], stiffness);
  }
  for (size_t node = 0; node < matrix.rows.size(); ++node) {
    matrix.starts.push_back(matrix.neighbours.size());
    for (size_t i = starts[node]; i < ends[node]; ++i)
      matrix.neighbours.push_back({listed[i].node, listed[i].weight / matrix.diagonal[node]});
  }
  matrix.starts.push_back(matrix.neighbours.size());
  return matrix;
}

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

}  // namespace

void solve_springs(std::span<const double> masses, std::span<const Spring> springs, size_t columns,
                   std::span<Vec4> rows) {
  const SpringMatrix matrix = assemble_springs(masses, springs);
  const size_t count = matrix.rows.size();
  const ScaledRowDot dot_rows(rows, columns);
  const auto row_of = [&](size_t node) { return &rows[matrix.rows[node] * columns]; };
  std::vector<Vec4> residual(count * columns);
  const double size = parallel_sum(
      count, [&](size_t n) { return matrix.diagonal[n] * dot_rows(row_of(n), row_of(n)); });
  double squared_residual = parallel_sum(count, [&](size_t n) {
    Vec4* own = &residual[n * columns];
    for (const auto [other, weight] : matrix.of(n)) {
      for (size_t c = 0; c < columns; ++c)
        own[c] = own[c] + (row_of(other)[c] + row_of(n)[c] * -1) * weight;
    }
    return matrix.diagonal[n] * dot_rows(own, own);
  });
  std::vector<Vec4> direction = residual;
  std::vector<Vec4> product(residual.size());
  const double goal = std::max(kTolerance * kTolerance * squared_residual, 1e-14 * size);
  for (int step = 0; step < kMaxIterations && squared_residual > goal; ++step) {
    const double curvature = parallel_sum(count, [&](size_t n) {
      Vec4* own = &product[n * columns];
      std::copy_n(&direction[n * columns], columns, own);
      for (const auto [other, weight] : matrix.of(n)) {
        for (size_t c = 0; c < columns; ++c)
          own[c] = own[c] + direction[other * columns + c] * -weight;
      }
      return matrix.diagonal[n] * dot_rows(own, &direction[n * columns]);
    });
    if (!(curvature > 0)) break;
    const auto step_length = static_cast<float>(squared_residual / curvature);
    const double before = std::exchange(
        squared_residual, parallel_sum(count, [&](size_t n) {
          for (size_t c = 0, i = n * columns; c < columns; ++c, ++i) {
            row_of(n)[c] = row_of(n)[c] + direction[i] * step_length;
            residual[i] = residual[i] + product[i] * -step_length;
          }
          return matrix.diagonal[n] * dot_rows(&residual[n * columns], &residual[n * columns]);
        }));
    const auto beta = static_cast<float>(squared_residual / before);
    parallel_for_batched(direction.size(),
                         [&](size_t i) { direction[i] = residual[i] + direction[i] * beta; });
  }
}

}  // namespace vbake
