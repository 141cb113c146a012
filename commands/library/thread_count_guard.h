#pragma once

#include "bake/parallel.h"

namespace vbake {

// Restores the OpenMP thread count, so that a bake does not change the caller's own loops.
struct ThreadCountGuard {
  int threads = thread_count();
  ~ThreadCountGuard() { set_thread_count(threads); }
};

}  // namespace vbake
