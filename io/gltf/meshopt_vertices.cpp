#include "io/gltf/meshopt_vertices.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/bad_input.h"

namespace vbake::gltf {
namespace {

constexpr size_t kGroupSize = 16;
constexpr size_t kMaxBlockSize = 256;
constexpr size_t kLeastTailBytes = 24;

// One byte of each element of a block.
using Deltas = std::array<uint8_t, kMaxBlockSize>;

[[noreturn]] void reject_stream() { reject("its meshopt data is damaged"); }

std::span<const uint8_t> take_bytes(std::span<const uint8_t>& stream, size_t count) {
  if (count > stream.size()) reject_stream();
  return std::exchange(stream, stream.subspan(count)).first(count);
}

size_t two_bits_at(std::span<const uint8_t> packed, size_t index) {
  return packed[index / 4] >> (2 * (index % 4)) & 3U;
}

// A value with all its bits set stands for a whole byte, which follows the group.
void read_group(std::span<const uint8_t>& stream, size_t bits, uint8_t* deltas) {
  const std::span packed = take_bytes(stream, kGroupSize * bits / 8);
  const unsigned sentinel = (1U << bits) - 1;
  for (size_t i = 0; i < kGroupSize && bits > 0; ++i) {
    const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
    const auto value = static_cast<uint8_t>(packed[i * bits / 8] >> shift & sentinel);
    deltas[i] = value == sentinel && bits < 8 ? take_bytes(stream, 1)[0] : value;
  }
}

Deltas read_deltas(std::span<const uint8_t>& stream, size_t control, size_t count) {
  constexpr std::array<size_t, 5> kBits{0, 1, 2, 4, 8};
  Deltas deltas{};
  if (control == 3) std::ranges::copy(take_bytes(stream, count), deltas.begin());
  if (control >= 2) return deltas;
  const size_t groups = (count + kGroupSize - 1) / kGroupSize;
  const std::span header = take_bytes(stream, (groups + 3) / 4);
  for (size_t g = 0; g < groups; ++g)
    read_group(stream, kBits[control + two_bits_at(header, g)], &deltas[g * kGroupSize]);
  return deltas;
}

// A channel is four bytes: four differences of 8 bits, two of 16, or a rotated XOR.
uint32_t apply_delta(uint32_t before, uint32_t delta, uint8_t mode) {
  if (mode % 16 == 2) return before ^ std::rotr(delta, mode / 16);
  if (mode > 1) reject_stream();
  const unsigned bits = 8U << mode;
  const uint32_t mask = (1U << bits) - 1;
  uint32_t after = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    const uint32_t zigzag = delta >> shift & mask;
    after |= (((before >> shift) + ((zigzag >> 1) ^ (0 - (zigzag & 1)))) & mask) << shift;
  }
  return after;
}

template <class Component>
void decode_colors_of(Bytes& elements) {
  std::array<Component, 4> color{};
  for (size_t at = 0; at < elements.size(); at += sizeof color) {
    std::memcpy(color.data(), &elements[at], sizeof color);
    const int one = (1 << std::bit_width(static_cast<unsigned>(color[3] | 1))) - 1;
    const int luma = color[0];
    const int orange = +std::bit_cast<std::make_signed_t<Component>>(color[1]);
    const int green = +std::bit_cast<std::make_signed_t<Component>>(color[2]);
    const int alpha = color[3] & one >> 1;
    const std::array rgba{luma + orange - green, luma + green, luma - orange - green,
                          alpha << 1 | (alpha & 1)};
    for (size_t c = 0; c < 4; ++c)
      color[c] = static_cast<Component>(
          std::lround(1.0 * rgba[c] * std::numeric_limits<Component>::max() / one));
    std::memcpy(&elements[at], color.data(), sizeof color);
  }
}

}  // namespace

void decode_meshopt_version1(std::span<const uint8_t> stored, size_t stride, Bytes& elements) {
  const size_t channels = stride / 4;
  const size_t tail_bytes = std::max(stride + channels, kLeastTailBytes);
  if (stored.size() <= tail_bytes) reject_stream();
  std::span stream = stored.subspan(1, stored.size() - 1 - tail_bytes);
  const std::span modes = stored.last(channels);
  std::vector<uint32_t> latest(channels);
  std::memcpy(latest.data(), stored.last(stride + channels).data(), stride);

  const size_t count = elements.size() / stride;
  const size_t block_size = std::min(8192 / stride / kGroupSize * kGroupSize, kMaxBlockSize);
  for (size_t first = 0; first < count; first += block_size) {
    const size_t size = std::min(block_size, count - first);
    const std::span controls = take_bytes(stream, channels);
    for (size_t c = 0; c < channels; ++c) {
      std::array<uint32_t, kMaxBlockSize> words{};
      for (size_t byte = 0; byte < 4; ++byte) {
        const Deltas deltas = read_deltas(stream, two_bits_at(controls, 4 * c + byte), size);
        for (size_t i = 0; i < size; ++i) words[i] |= uint32_t{deltas[i]} << 8 * byte;
      }
      for (size_t i = 0; i < size; ++i) {
        latest[c] = apply_delta(latest[c], words[i], modes[c]);
        std::memcpy(&elements[(first + i) * stride + 4 * c], &latest[c], 4);
      }
    }
  }
  if (!stream.empty()) reject_stream();
}

void decode_meshopt_colors(size_t stride, Bytes& elements) {
  if (stride == 4) return decode_colors_of<uint8_t>(elements);
  decode_colors_of<uint16_t>(elements);
}

}  // namespace vbake::gltf
