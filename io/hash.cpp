#include "io/hash.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>

namespace vbake {

uint64_t checksum(std::span<const std::byte> bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

// Hashes are chained, so that moving bytes from one value to the next changes the digest.
Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  const XXH128_hash_t value = XXH3_128bits(bytes.data(), bytes.size());
  const std::array<uint64_t, 4> chain{low_, high_, value.low64, value.high64};
  const XXH128_hash_t next = XXH3_128bits(chain.data(), sizeof chain);
  low_ = next.low64;
  high_ = next.high64;
  return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high_, low_); }

}  // namespace vbake
