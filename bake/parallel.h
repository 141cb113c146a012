#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <numeric>
#include <vector>

namespace vbake {

// How many threads the calling thread's loops and tree builds use.
int thread_count();
void set_thread_count(int threads);

// That this process may use.
uint32_t processor_count();

// Calls body(i) for each i below `count`, in no fixed order. The first exception stops the loop,
// and is thrown from it.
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

inline constexpr size_t kSmallRun = 1024;

// For steps too small to hand out singly.
template <class Body>
void parallel_for_small(size_t count, const Body& body) {
  parallel_for((count + kSmallRun - 1) / kSmallRun, [&](size_t run) {
    for (size_t i = run * kSmallRun; i < count && i < (run + 1) * kSmallRun; ++i) body(i);
  });
}

// Of term(i) for each i below `count`, added in a fixed order.
template <class Term>
double parallel_sum(size_t count, const Term& term) {
  std::vector<double> sums((count + kSmallRun - 1) / kSmallRun);
  parallel_for(sums.size(), [&](size_t run) {
    double sum = 0;
    for (size_t i = run * kSmallRun; i < count && i < (run + 1) * kSmallRun; ++i) sum += term(i);
    sums[run] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace vbake
