// Jacobi-preconditioned conjugate gradients, over all columns as one vector. A library's solver
// would give each column its own step lengths, and walk the matrix once for each column.
//
// Each island has step lengths of its own. Those that suit a huge floor can throw a screw far off.
#include "bake/fit/spring_system.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <numeric>
#include <utility>

#include "bake/parallel.h"
#include "bake/scene/disjoint_sets.h"
#include "kernels/prefetch.h"
#include "kernels/transport/world.h"

namespace vbake {
namespace {

using kernel::Vec4;

constexpr double kTolerance = 0.002;  // relative to the initial residual
constexpr size_t kPrefetchAhead = 256;

// Each column's largest value, so that a bright lamp's column does not decide alone when the solver
// has converged.
std::vector<float> measure_columns(const SolvedRows& rows) {
  std::vector<float> sizes(rows.columns.size(), 1e-30F);
  std::mutex mutex;
  const size_t batch = rows.stride * kParallelBatchSize;
  parallel_for((rows.values.size() + batch - 1) / batch, [&](size_t index) {
    const std::span own = rows.values.subspan(index * batch)
                              .first(std::min(batch, rows.values.size() - index * batch));
    for (size_t c = 0; c < sizes.size(); ++c) {
      Vec4 most{};
      for (size_t i = rows.columns[c]; i < own.size(); i += rows.stride) {
        most = {std::max(most.x, std::abs(own[i].x)), std::max(most.y, std::abs(own[i].y)),
                std::max(most.z, std::abs(own[i].z)), std::max(most.w, std::abs(own[i].w))};
      }
      const std::lock_guard lock(mutex);
      sizes[c] = std::max({sizes[c], most.x, most.y, most.z, most.w});
    }
  });
  return sizes;
}

}  // namespace

// Some of a row's columns, which are taken together in vectors.
template <size_t kColumns>
struct alignas(16) Strip {
  static constexpr size_t kSize = 4 * kColumns;
  static constexpr size_t kLanes = kColumns % 2 == 0 ? 8 : 4;
  std::array<float, kSize> values;

  // Adds `scale` times `other`.
  void add(const Strip& other, float scale) {
#pragma omp simd
    for (size_t i = 0; i < kSize; ++i) values[i] += other.values[i] * scale;
  }

  float dot(const Strip& other) const {
    std::array<float, kLanes> sums{};
    for (size_t first = 0; first < kSize; first += kLanes) {
#pragma omp simd
      for (size_t i = 0; i < kLanes; ++i) sums[i] += values[first + i] * other.values[first + i];
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0F);
  }
};

// Solves for rows that are cut into strips of kColumns. The last strip is padded with zeros.
template <size_t kColumns>
class SpringSystem::Solver {
 public:
  using Values = Strip<kColumns>;

  Solver(const SpringSystem& system, const SolvedRows& rows)
      : system_(system),
        rows_(rows),
        sizes_(measure_columns(rows)),
        count_(system.rows_.size()),
        strips_((rows.columns.size() + kColumns - 1) / kColumns),
        memory_(std::make_unique_for_overwrite<Values[]>(4 * strips_ * count_)),
        change_(memory_.get()),
        residual_(change_ + strips_ * count_),
        direction_(residual_ + strips_ * count_),
        product_(direction_ + strips_ * count_),
        terms_(strips_ * count_) {}

  void solve(int steps, std::span<const Vec4> starts) {
    std::vector<double> goals = sum_by_island([this](size_t n, size_t i) {
      product_[i] = read(rows_.values, n, i);
      return product_[i].dot(product_[i]);
    });
    std::vector<double> errors =
        sum_by_island([=, this](size_t n, size_t i) { return begin(starts, n, i); });
    for (size_t island = 0; island < goals.size(); ++island)
      goals[island] =
          std::max(kTolerance * kTolerance * errors[island], 1e-14 * goals[island] + 1e-100);
    for (int step = 0; step < steps && take_step(goals, errors); ++step) {
    }
    for_each_strip([this](size_t n, size_t i) { add_to_row(n, i, change_[i]); });
  }

 private:
  // Sets the first residual, from the rows in `product_`, and returns its square.
  float begin(std::span<const Vec4> starts, size_t n, size_t i) const {
    Values own{};
    const auto pull = [&](Values towards, float weight) {
      towards.add(product_[i], -1);
      own.add(towards, weight);
    };
    if (!starts.empty())
      pull(read(starts, n, i), static_cast<float>(system_.masses_[n] / system_.diagonal_[n]));
    for (const auto [other, weight] : system_.neighbours_of(n))
      pull(product_[i - n + other], weight);
    residual_[i] = direction_[i] = own;
    change_[i] = {};
    return own.dot(own);
  }

  // `errors` are the islands' squared residuals. Returns false if none had further to go.
  bool take_step(const std::vector<double>& goals, std::vector<double>& errors) {
    const std::vector<double> curvatures = sum_by_island([this](size_t n, size_t i) {
      const Values* strip = direction_ + (i - n);
      // Neighbours are first read out of order, which the processor cannot foresee.
      if (kColumns > 2 && n + kPrefetchAhead < count_)
        kernel::prefetch(strip + n + kPrefetchAhead, sizeof(Values));
      Values own = direction_[i];
      for (const auto [other, weight] : system_.neighbours_of(n)) own.add(strip[other], -weight);
      product_[i] = own;
      return own.dot(direction_[i]);
    });
    std::vector<float> lengths(errors.size());
    for (size_t island = 0; island < errors.size(); ++island) {
      if (errors[island] > goals[island] && curvatures[island] > 0)
        lengths[island] = static_cast<float>(errors[island] / curvatures[island]);
    }
    if (std::ranges::count(lengths, 0.0F) == std::ssize(lengths)) return false;
    const std::vector<double> before =
        std::exchange(errors, sum_by_island([&](size_t n, size_t i) {
                        residual_[i].add(product_[i], -lengths[system_.islands_[n]]);
                        return residual_[i].dot(residual_[i]);
                      }));
    std::vector<float> turns(errors.size());
    for (size_t island = 0; island < errors.size(); ++island)
      turns[island] = lengths[island] > 0 ? static_cast<float>(errors[island] / before[island]) : 0;
    for_each_strip([&](size_t n, size_t i) {
      const uint32_t island = system_.islands_[n];
      change_[i].add(direction_[i], lengths[island]);
      Values next = residual_[i];
      next.add(direction_[i], turns[island]);
      direction_[i] = next;
    });
    return true;
  }

  // Calls visit(node, the index of a strip of it).
  template <class Visit>
  void for_each_strip(const Visit& visit) const {
    const size_t batches = (count_ + kParallelBatchSize - 1) / kParallelBatchSize;
    parallel_for(strips_ * batches, [&](size_t job) {
      const size_t first = job % batches * kParallelBatchSize;
      const size_t end = std::min(first + kParallelBatchSize, count_);
      const size_t offset = job / batches * count_;
      kernel::run_with(system_.isa_, [=] {
        for (size_t n = first; n < end; ++n) visit(n, offset + n);
      });
    });
  }

  // Each term counts by its node's diagonal. No thread count changes the order of the sum.
  template <class Term>
  std::vector<double> sum_by_island(const Term& term) {
    for_each_strip([term, terms = terms_.data()](size_t n, size_t i) { terms[i] = term(n, i); });
    std::vector<double> sums(system_.island_count_);
    for (size_t offset = 0; offset < terms_.size(); offset += count_) {
      for (size_t n = 0; n < count_;) {
        const uint32_t island = system_.islands_[n];
        double sum = 0;
        for (; n < count_ && system_.islands_[n] == island; ++n)
          sum += system_.diagonal_[n] * terms_[offset + n];
        sums[island] += sum;
      }
    }
    return sums;
  }

  // Calls visit(a column's place in the strip, its size, its index in the rows).
  template <class Visit>
  void for_each_column(size_t node, size_t index, const Visit& visit) const {
    const size_t first = index / count_ * kColumns;
    for (size_t c = first; c < std::min(first + kColumns, sizes_.size()); ++c)
      visit(c - first, sizes_[c], system_.rows_[node] * rows_.stride + rows_.columns[c]);
  }

  Values read(std::span<const Vec4> values, size_t node, size_t index) const {
    std::array<Vec4, kColumns> scaled{};
    for_each_column(node, index,
                    [&](size_t c, float size, size_t at) { scaled[c] = values[at] * (1 / size); });
    return std::bit_cast<Values>(scaled);
  }

  void add_to_row(size_t node, size_t index, const Values& change) const {
    const auto scaled = std::bit_cast<std::array<Vec4, kColumns>>(change);
    for_each_column(node, index, [&](size_t c, float size, size_t at) {
      rows_.values[at] = rows_.values[at] + scaled[c] * size;
    });
  }

  const SpringSystem& system_;
  const SolvedRows& rows_;
  std::vector<float> sizes_;
  size_t count_;  // of nodes
  size_t strips_;
  std::unique_ptr<Values[]> memory_;
  Values* change_;  // each of these is by strip and node
  Values* residual_;
  Values* direction_;
  Values* product_;
  std::vector<float> terms_;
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
  DisjointSets joined(rows_.size());
  for (const SpringEnds& ends : springs) joined.join(nodes[ends[0]], nodes[ends[1]]);
  islands_.assign(rows_.size(), VB_NONE);
  for (uint32_t node = 0; node < rows_.size(); ++node) {
    uint32_t& island = islands_[joined.root(node)];
    if (island == VB_NONE) island = island_count_++;
    islands_[node] = island;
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

void SpringSystem::solve(const SolvedRows& rows, int steps, std::span<const Vec4> starts) const {
  // With their noise, the sky usually has 10 columns, and the groups 2.
  if (rows.columns.size() > 6) return Solver<10>(*this, rows).solve(steps, starts);
  if (rows.columns.size() > 1) return Solver<2>(*this, rows).solve(steps, starts);
  Solver<1>(*this, rows).solve(steps, starts);
}

}  // namespace vbake
