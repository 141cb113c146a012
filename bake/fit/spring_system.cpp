// Jacobi-preconditioned conjugate gradients, over all columns as one vector. A library's solver
// would give each column its own step lengths, and walk the matrix once for each column.
#include "bake/fit/spring_system.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>

#include "bake/parallel.h"
#include "bake/scene/disjoint_sets.h"
#include "kernels/transport/world.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kTolerance = 0.002;  // relative to the initial residual

// Each column's largest value, so that a bright lamp's column does not decide alone when the solver
// has converged.
std::vector<float> measure_columns(std::span<const Vec4> rows, size_t columns) {
  std::vector<Vec4> largest(columns);
  for (size_t row = 0; row < rows.size(); row += columns) {
    for (size_t c = 0; c < columns; ++c) {
      const Vec4 v = rows[row + c];
      const Vec4 m = largest[c];
      largest[c] = {std::max(m.x, std::abs(v.x)), std::max(m.y, std::abs(v.y)),
                    std::max(m.z, std::abs(v.z)), std::max(m.w, std::abs(v.w))};
    }
  }
  std::vector<float> sizes(columns);
  std::ranges::transform(largest, sizes.begin(), [](Vec4 v) {
    return std::max({1e-30F, v.x, v.y, v.z, v.w});
  });
  return sizes;
}

}  // namespace

// Some of a row's columns, which are taken together in vectors.
template <size_t kColumns>
struct alignas(16) Strip {
  static constexpr size_t kSize = 4 * kColumns;
  std::array<float, kSize> values;

  // Adds `scale` times `other`.
  void add(const Strip& other, float scale) {
#pragma omp simd
    for (size_t i = 0; i < kSize; ++i) values[i] += other.values[i] * scale;
  }

  void add_product(const Strip& a, const Strip& b, float scale) {
#pragma omp simd
    for (size_t i = 0; i < kSize; ++i) values[i] += a.values[i] * b.values[i] * scale;
  }
};

// Solves for rows that are cut into strips of kColumns. The last strip is padded with zeros.
template <size_t kColumns>
class SpringSystem::Solver {
 public:
  using Values = Strip<kColumns>;

  Solver(const SpringSystem& system, size_t columns, std::span<Vec4> rows)
      : system_(system),
        columns_(columns),
        rows_(rows),
        sizes_(measure_columns(rows, columns)),
        count_(system.rows_.size()),
        strips_((columns + kColumns - 1) / kColumns),
        memory_(std::make_unique_for_overwrite<Values[]>(4 * strips_ * count_)) {}

  void solve(int steps, std::span<const Vec4> starts) {
    Values* solution = array(0);
    Values* residual = array(1);
    Values* direction = array(2);
    Values* product = array(3);
    const double size = sum_over_nodes([=, this](size_t n, size_t i, Values& sum) {
      solution[i] = read(rows_, n, i);
      sum.add_product(solution[i], solution[i], system_.weights_[n]);
    });
    double squared_residual = sum_over_nodes([=, this](size_t n, size_t i, Values& sum) {
      Values own{};
      const auto pull = [&](Values towards, float weight) {
        towards.add(solution[i], -1);
        own.add(towards, weight);
      };
      if (!starts.empty())
        pull(read(starts, n, i), static_cast<float>(system_.masses_[n] / system_.diagonal_[n]));
      for (const auto [other, weight] : system_.neighbours_of(n))
        pull(solution[i - n + other], weight);
      residual[i] = direction[i] = own;

      sum.add_product(own, own, system_.weights_[n]);
    });
    sum_over_nodes([=](size_t, size_t i, Values&) { solution[i] = {}; });  // now only the change
    const double goal = std::max(kTolerance * kTolerance * squared_residual, 1e-14 * size);
    for (int step = 0; step < steps && squared_residual > goal; ++step) {
      const double curvature = sum_over_nodes([=, this](size_t n, size_t i, Values& sum) {
        Values own = direction[i];
        const Values* strip = direction + (i - n);
        for (const auto [other, weight] : system_.neighbours_of(n)) own.add(strip[other], -weight);
        product[i] = own;
        sum.add_product(own, direction[i], system_.weights_[n]);
      });
      if (!(curvature > 0)) break;
      const auto length = static_cast<float>(squared_residual / curvature);
      const double before = squared_residual;
      squared_residual = sum_over_nodes([=, this](size_t n, size_t i, Values& sum) {
        residual[i].add(product[i], -length);
        sum.add_product(residual[i], residual[i], system_.weights_[n]);
      });
      const auto beta = static_cast<float>(squared_residual / before);
      sum_over_nodes([=](size_t, size_t i, Values&) {
        solution[i].add(direction[i], length);
        Values next = residual[i];
        next.add(direction[i], beta);
        direction[i] = next;
      });
    }
    sum_over_nodes([=, this](size_t n, size_t i, Values&) { add_to_row(n, i, solution[i]); });
  }

 private:
  Values* array(size_t index) const { return memory_.get() + index * strips_ * count_; }

  // Calls visit(node, the index of a strip of it, sums), and returns the total of the sums. No
  // thread count changes the order in which they are added.
  template <class Visit>
  double sum_over_nodes(const Visit& visit) const {
    const size_t batches = (count_ + kParallelBatchSize - 1) / kParallelBatchSize;
    std::vector<double> totals(strips_ * batches);
    parallel_for(totals.size(), [&](size_t job) {
      const size_t first = job % batches * kParallelBatchSize;
      const size_t end = std::min(first + kParallelBatchSize, count_);
      const size_t offset = job / batches * count_;
      kernel::run_with(system_.isa_, [=, &totals] {
        Values sum{};
        for (size_t n = first; n < end; ++n) visit(n, offset + n, sum);
        totals[job] = std::accumulate(sum.values.begin(), sum.values.end(), 0.0);
      });
    });
    return std::accumulate(totals.begin(), totals.end(), 0.0);
  }

  Values read(std::span<const Vec4> rows, size_t node, size_t index) const {
    std::array<Vec4, kColumns> scaled{};
    const size_t first = index / count_ * kColumns;
    for (size_t c = first; c < std::min(first + kColumns, columns_); ++c)
      scaled[c - first] = rows[system_.rows_[node] * columns_ + c] * (1 / sizes_[c]);
    return std::bit_cast<Values>(scaled);
  }

  void add_to_row(size_t node, size_t index, const Values& change) const {
    const auto scaled = std::bit_cast<std::array<Vec4, kColumns>>(change);
    const size_t first = index / count_ * kColumns;
    for (size_t c = first; c < std::min(first + kColumns, columns_); ++c) {
      Vec4& value = rows_[system_.rows_[node] * columns_ + c];
      value = value + scaled[c - first] * sizes_[c];
    }
  }

  const SpringSystem& system_;
  size_t columns_;
  std::span<Vec4> rows_;
  std::vector<float> sizes_;
  size_t count_;  // of nodes
  size_t strips_;
  std::unique_ptr<Values[]> memory_;
};

SpringSystem::SpringSystem(std::span<const double> masses, std::span<const SpringEnds> springs,
                           kernel::Isa isa)
    : isa_(isa), row_count_(masses.size()) {
  std::vector<uint32_t> nodes(masses.size(), VB_NONE);
  for (uint32_t row = 0; row < masses.size(); ++row) {
    if (masses[row] == 0) continue;
    nodes[row] = static_cast<uint32_t>(rows_.size());
    rows_.push_back(row);
    masses_.push_back(masses[row]);
  }
  diagonal_ = masses_;
  weights_.resize(masses_.size());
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
  weigh_islands(nodes, springs);
}

// The solver's steps suit the nodes that count in its norm, and can throw the others far off. No
// spring joins two islands, so each can count as much as it needs to: a screw beside a huge floor.
void SpringSystem::weigh_islands(std::span<const uint32_t> nodes,
                                 std::span<const SpringEnds> springs) {
  constexpr double kShareOfSmallIslands = 0.05;
  DisjointSets islands(rows_.size());
  for (const SpringEnds& ends : springs) islands.join(nodes[ends[0]], nodes[ends[1]]);
  std::vector<double> masses(rows_.size());  // by root
  for (uint32_t node = 0; node < rows_.size(); ++node) masses[islands.root(node)] += masses_[node];
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  const auto count =
      static_cast<double>(std::ranges::count_if(masses, [](double m) { return m > 0; }));
  for (uint32_t node = 0; node < rows_.size(); ++node)
    scales_.push_back(1 / total + kShareOfSmallIslands / (count * masses[islands.root(node)]));
}

void SpringSystem::set_stiffness(std::span<const double> stiffness) {
  parallel_for_batched(rows_.size(), [&](size_t node) {
    double diagonal = masses_[node];
    for (size_t i = firsts_[node]; i < firsts_[node + 1]; ++i) diagonal += stiffness[springs_[i]];
    for (size_t i = firsts_[node]; i < firsts_[node + 1]; ++i)
      neighbours_[i].weight = static_cast<float>(stiffness[springs_[i]] / diagonal);
    diagonal_[node] = diagonal;
    // Scaled up, and cut off, since subnormal floats are slow.
    const double weight = 1e12 * diagonal * scales_[node];
    weights_[node] = weight > 1e-6 ? static_cast<float>(weight) : 0;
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
  // The usual rows have 9 or 10 columns.
  if (columns > 2) return Solver<10>(*this, columns, rows).solve(steps, starts);
  Solver<1>(*this, columns, rows).solve(steps, starts);
}

}  // namespace vbake
