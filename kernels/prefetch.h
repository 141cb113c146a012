#pragma once

#include <cstddef>

namespace vbake::kernel {

inline constexpr size_t kCacheLine = 64;

// Asks for the cache lines of `bytes` bytes. Without the empty asm, GCC finds that a function which
// only prefetches has no effect, and drops every call of it.
[[gnu::always_inline]] inline void prefetch(const void* start, size_t bytes = 1) {
  const auto* first = static_cast<const char*>(start);
  for (size_t offset = 0; offset + 1 < bytes; offset += kCacheLine)
    __builtin_prefetch(first + offset);
  __builtin_prefetch(first + bytes - 1);
  asm volatile("");
}

}  // namespace vbake::kernel
