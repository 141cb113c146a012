// The instruction set, chosen at run time so that one build serves a mixed farm.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace vbake::kernel {

// Each instruction set gives slightly different bits. The baseline is SSE2 on x86-64.
enum class Isa { kBaseline, kSse42, kAvx2, kAvx512 };

inline constexpr std::array<std::string_view, 4> kIsaNames{"baseline", "sse4.2", "avx2", "avx512"};

inline std::string_view name_of(Isa isa) { return kIsaNames.at(static_cast<size_t>(isa)); }

// The widest instruction set that the processor has. It has all the narrower ones too.
Isa best_isa();

// Throws std::runtime_error if the processor lacks `isa`.
void require_isa(Isa isa);

// The version of Highway, the library that vectorises the rasteriser and the traversal.
std::string highway_version();

// Runs `work`, with everything that it calls inlined and compiled for `isa`.
#ifdef __x86_64__
template <class Work>
[[gnu::target("avx2,fma,bmi2,avx512f,avx512vl,avx512dq,avx512bw"), gnu::flatten]] void
run_with_avx512(Work& work) {
  work();
}

template <class Work>
[[gnu::target("avx2,fma,bmi2"), gnu::flatten]] void run_with_avx2(Work& work) {
  work();
}
#endif

template <class Work>
void run_with([[maybe_unused]] Isa isa, Work work) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512) return run_with_avx512(work);
  if (isa == Isa::kAvx2) return run_with_avx2(work);
#endif
  work();
}

}  // namespace vbake::kernel
