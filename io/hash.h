#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace vbake {

uint64_t checksum(std::span<const std::byte> bytes, uint64_t seed = 0);

// A 128-bit digest of a sequence of values. Their types must have no padding.
class Digest {
 public:
  Digest& add(std::string_view text) { return add_bytes(std::as_bytes(std::span(text))); }

  template <class T>
  requires std::is_trivially_copyable_v<T> Digest& add_value(const T& value) {
    return add_bytes(std::as_bytes(std::span(&value, 1)));
  }

  template <class T>
  requires std::is_trivially_copyable_v<T> Digest& add(const std::vector<T>& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }

  std::string hex() const;

 private:
  Digest& add_bytes(std::span<const std::byte> bytes);

  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

}  // namespace vbake
