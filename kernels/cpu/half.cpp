#include "kernels/cpu/half.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/isa.h"
#include "kernels/transport/half.h"

namespace vbake::kernel {
namespace {

Vec4 scale_of(const Half4& exponents, int sign) {
  const auto power = [&](ushort exponent) {
    return power_of_two(sign * static_cast<int16_t>(exponent));
  };
  return with_w(grey(power(exponents[0])), power(exponents[3]));
}

// Rows are taken this many at a time, so that each loop is long enough for any vector.
constexpr size_t kRowsPerTile = 16;

// A run of rows that are not all zero: its first row and its length, each in two ushorts.
Half4 encode_run(size_t first, size_t count) {
  return std::bit_cast<Half4>(std::array{static_cast<uint>(first), static_cast<uint>(count)});
}

std::vector<Half4> list_runs(std::span<const Vec4> rows, size_t columns) {
  const auto is_zero = [&](size_t row) {
    return std::ranges::all_of(rows.subspan(row * columns, columns), [](const Vec4& v) {
      return v.x == 0 && v.y == 0 && v.z == 0 && v.w == 0;
    });
  };
  std::vector<Half4> runs;
  for (size_t first = 0, end = 0; first * columns < rows.size(); first = ++end) {
    while (end * columns < rows.size() && !is_zero(end)) ++end;
    if (end > first) runs.push_back(encode_run(first, end - first));
  }
  return runs;
}

// Calls visit(index in the rows, index among those of the runs, index in the tile) for each Vec4 of
// the runs. Returns their number.
template <class Visit>
size_t for_each_in_runs(std::span<const Half4> runs, size_t columns, const Visit& visit) {
  size_t packed = 0;
  run_with(best_isa(), [=, &packed] {
    for (const Half4& run : runs) {
      const auto [first_row, rows] = std::bit_cast<std::array<uint, 2>>(run);
      const size_t end = (size_t{first_row} + rows) * columns;
      for (size_t first = first_row * columns; first < end; first += kRowsPerTile * columns) {
        const size_t count = std::min(kRowsPerTile * columns, end - first);
        const size_t before = std::exchange(packed, packed + count);
#pragma omp simd
        for (size_t i = 0; i < count; ++i) visit(first + i, before + i, i);
      }
    }
  });
  return packed;
}

std::vector<Vec4> tile_scales(std::span<const Half4> exponents, int sign) {
  std::vector<Vec4> scales(kRowsPerTile * exponents.size());
  for (size_t i = 0; i < scales.size(); ++i)
    scales[i] = i < exponents.size() ? scale_of(exponents[i], sign) : scales[i - exponents.size()];
  return scales;
}

void add_runs(std::span<const Half4> halves, std::span<const Half4> runs, size_t columns,
              std::span<Vec4> rows) {
  const std::vector<Vec4> scales = tile_scales(halves.first(columns), 1);
  for_each_in_runs(runs, columns,
                   [rows, by = scales.data(), from = halves.data() + columns](
                       size_t i, size_t packed, size_t tiled) {
                     const Half4& half = from[packed];
                     rows[i] = rows[i] + vec4(unpack_half(half[0]), unpack_half(half[1]),
                                              unpack_half(half[2]), unpack_half(half[3])) *
                                             by[tiled];
                   });
}

}  // namespace

// A column's w has a scale of its own, since it may hold squares.
std::vector<Half4> pack_rows(std::span<const Vec4> rows, size_t columns, ZeroRows zero_rows) {
  std::vector<Vec4> largest(kRowsPerTile * columns);
  const std::vector<Half4> runs = zero_rows == ZeroRows::kKept
                                      ? std::vector{encode_run(0, rows.size() / columns)}
                                      : list_runs(rows, columns);
  const size_t count = for_each_in_runs(
      runs, columns, [rows, most = largest.data()](size_t i, size_t, size_t tiled) {
        const Vec4 v = rows[i];
        const Vec4 m = most[tiled];
        most[tiled] = {larger(m.x, std::abs(v.x)), larger(m.y, std::abs(v.y)),
                       larger(m.z, std::abs(v.z)), larger(m.w, std::abs(v.w))};
      });
  std::vector<Half4> halves(columns + count + runs.size() + 1);
  std::ranges::copy(runs, &halves[columns + count]);
  halves.back() = encode_run(columns + count, runs.size());
  const auto exponent_of = [](float most) {
    return static_cast<ushort>(exponent_for_halves(most));
  };
  for (size_t c = 0; c < columns; ++c) {
    float color = 0;
    float w = 0;
    for (size_t i = c; i < largest.size(); i += columns) {
      color = larger(color, max_component(rgb_of(largest[i])));
      w = larger(w, largest[i].w);
    }
    halves[c] = {exponent_of(color), 0, 0, exponent_of(w)};
  }
  const std::vector<Vec4> scales = tile_scales(std::span(halves).first(columns), -1);
  for_each_in_runs(runs, columns,
                   [rows, by = scales.data(), to = halves.data() + columns](size_t i, size_t packed,
                                                                            size_t tiled) {
                     const Vec4 v = rows[i] * by[tiled];
                     to[packed][0] = pack_half(v.x);
                     to[packed][1] = pack_half(v.y);
                     to[packed][2] = pack_half(v.z);
                     to[packed][3] = pack_half(v.w);
                   });
  return halves;
}

void add_packed_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows) {
  const auto [first_run, runs] = std::bit_cast<std::array<uint, 2>>(halves.back());
  add_runs(halves, halves.subspan(first_run, runs), columns, rows);
}

void add_unlisted_rows(std::span<const Half4> halves, size_t columns, std::span<Vec4> rows) {
  add_runs(halves, std::vector{encode_run(0, rows.size() / columns)}, columns, rows);
}

}  // namespace vbake::kernel
