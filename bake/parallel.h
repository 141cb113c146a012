#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

namespace vbake {

// How many threads the calling thread's loops and tree builds use.
int thread_count();
void set_thread_count(int threads);

// Calls body(i, scratch) for each i below `count`, in no fixed order. Each thread has one Scratch.
// The first exception stops the loop, and is thrown from it.
template <class Scratch, class Body>
void parallel_for_with(size_t count, const Body& body) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel
  {
    Scratch scratch;
#pragma omp for schedule(dynamic)
    for (size_t i = 0; i < count; ++i) {
      try {
        if (!failed) body(i, scratch);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

template <class Body>
void parallel_for(size_t count, const Body& body) {
  parallel_for_with<std::nullptr_t>(count, [&](size_t i, std::nullptr_t&) { body(i); });
}

// For steps too small to hand out singly.
template <class Body>
void parallel_for_small(size_t count, const Body& body) {
  constexpr size_t kRun = 1024;
  parallel_for((count + kRun - 1) / kRun, [&](size_t run) {
    for (size_t i = run * kRun; i < count && i < (run + 1) * kRun; ++i) body(i);
  });
}

}  // namespace vbake
