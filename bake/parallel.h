#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <numeric>
#include <vector>

namespace vbake {

// How many threads the calling thread's parallel loops and BVH builds use.
int thread_count();
void set_thread_count(int threads);

// The number of processors that this process may use.
uint32_t processor_count();

// Calls body(i) for each i below `count`, in no fixed order. The first exception stops the loop,
// and is rethrown to the caller.
template <class Body>
void parallel_for(size_t count, const Body& body, int threads = thread_count()) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (size_t i = 0; i < count; ++i) {
    try {
      if (!failed) body(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

inline constexpr size_t kParallelBatchSize = 1024;

// A parallel_for in batches, for iterations that are too cheap to schedule one at a time.
template <class Body>
void parallel_for_batched(size_t count, const Body& body) {
  parallel_for((count + kParallelBatchSize - 1) / kParallelBatchSize, [&](size_t batch) {
    for (size_t i = batch * kParallelBatchSize; i < count && i < (batch + 1) * kParallelBatchSize;
         ++i)
      body(i);
  });
}

// The sum of term(i) for each i below `count`, added in an order that no thread count changes.
template <class Term>
double parallel_sum(size_t count, const Term& term) {
  std::vector<double> sums((count + kParallelBatchSize - 1) / kParallelBatchSize);
  parallel_for(sums.size(), [&](size_t batch) {
    double sum = 0;
    for (size_t i = batch * kParallelBatchSize; i < count && i < (batch + 1) * kParallelBatchSize;
         ++i)
      sum += term(i);
    sums[batch] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// For values of which no two are equivalent, so that no thread count changes their order.
template <class T>
void parallel_sort(std::vector<T>& values) {
  const size_t runs = std::bit_floor(std::clamp<size_t>(values.size() / kParallelBatchSize, 1,
                                                        static_cast<size_t>(thread_count())));
  const auto start_of = [&](size_t run) {
    return values.begin() + static_cast<ptrdiff_t>(values.size() * run / runs);
  };
  for (size_t width = runs; width > 1; width /= 2) {
    parallel_for(runs / width, [&](size_t i) {
      std::nth_element(start_of(i * width), start_of(i * width + width / 2),
                       start_of((i + 1) * width));
    });
  }
  parallel_for(runs, [&](size_t run) { std::sort(start_of(run), start_of(run + 1)); });
}

}  // namespace vbake
