#include "kernels/isa.h"

#include <fmt/core.h>

#include <stdexcept>

namespace vbake::kernel {

Isa best_isa() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return Isa::kBaseline;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return Isa::kSse42;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
#else
  return Isa::kBaseline;
#endif
}

void require_isa(Isa isa) {
  if (isa > best_isa())
    throw std::runtime_error(
        fmt::format("this processor lacks {}; it has {}", name_of(isa), name_of(best_isa())));
}

}  // namespace vbake::kernel
