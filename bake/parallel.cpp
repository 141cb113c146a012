#include "bake/parallel.h"

#include <omp.h>

namespace vbake {

int thread_count() { return omp_get_max_threads(); }

void set_thread_count(int threads) { omp_set_num_threads(threads); }

uint32_t processor_count() { return static_cast<uint32_t>(omp_get_num_procs()); }

}  // namespace vbake
