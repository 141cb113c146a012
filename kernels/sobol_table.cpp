// Polynomials and first direction numbers are those of Joe and Kuo 2008, "Constructing Sobol
// sequences with better two-dimensional projections".
#include "kernels/sobol_table.h"

#include <array>

namespace vbake::kernel {
namespace {

constexpr uint kIndexBits = 16;

struct Polynomial {
  uint degree;
  uint inner_terms;
  std::array<uint, 4> first_numbers;
};

constexpr std::array<Polynomial, VB_SOBOL_DIMENSIONS> kPolynomials{{{0, 0, {}},
                                                                    {1, 0, {1}},
                                                                    {2, 1, {1, 3}},
                                                                    {3, 1, {1, 3, 1}},
                                                                    {3, 2, {1, 1, 1}},
                                                                    {4, 1, {1, 1, 3, 3}}}};

std::array<uint, kIndexBits> direction_numbers(const Polynomial& polynomial) {
  const auto& [degree, inner_terms, first_numbers] = polynomial;
  std::array<uint, kIndexBits> numbers{};
  for (uint i = 0; i < kIndexBits; ++i) {
    if (degree == 0 || i < degree) {
      numbers[i] = (degree == 0 ? 1 : first_numbers[i]) << (31 - i);
      continue;
    }
    numbers[i] = numbers[i - degree] ^ (numbers[i - degree] >> degree);
    for (uint k = 1; k < degree; ++k)
      numbers[i] ^= ((inner_terms >> (degree - 1 - k)) & 1) * numbers[i - k];
  }
  return numbers;
}

auto build_table() {
  std::array<uint, size_t{VB_SOBOL_DIMENSIONS} * VB_SOBOL_ROW> table{};
  for (uint dimension = 0; dimension < VB_SOBOL_DIMENSIONS; ++dimension) {
    const auto numbers = direction_numbers(kPolynomials[dimension]);
    for (uint entry = 0; entry < VB_SOBOL_ROW; ++entry) {
      const uint index = entry < 256 ? entry : (entry - 256) << 8;
      uint point = 0;
      for (uint bit = 0; bit < kIndexBits; ++bit) point ^= ((index >> bit) & 1) * numbers[bit];
      table[dimension * VB_SOBOL_ROW + entry] = reverse_bits(point);
    }
  }
  return table;
}

}  // namespace

std::span<const uint> sobol_table() {
  static const auto table = build_table();
  return table;
}

}  // namespace vbake::kernel
