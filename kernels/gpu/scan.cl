// Clearing, prefix sums, and cutting the items that they number into waves.
#include "kernels/gpu/entry.cl"

ENTRY clear(uint count, OUT(Vec4) values) {
  if (THREAD < count) values[THREAD] = splat(0.0F);
}

ENTRY count_marks(uint count, IN(uint) marks, OUT(uint) counts) {
  if (THREAD < count) counts[THREAD] = count_bits(marks[THREAD]);
}

VB_FUNCTION uint add_saturating(uint a, uint b) { return a + b < a ? VB_NONE : a + b; }

// Each value becomes the sum of those before it in its tile. The last of all `size` is not read.
ENTRY scan_tiles(uint count, uint size, OUT(uint) values, OUT(uint) tile_sums) {
  if (THREAD >= count) return;
  uint sum = 0;
  for (uint k = THREAD * VB_SCAN_TILE; k < size && k < (THREAD + 1) * VB_SCAN_TILE; ++k) {
    const uint value = k + 1 < size ? values[k] : 0;
    values[k] = sum;
    sum = add_saturating(sum, value);
  }
  tile_sums[THREAD] = sum;
}

ENTRY add_tile_sums(uint count, OUT(uint) values, IN(uint) tile_sums) {
  if (THREAD < count)
    values[THREAD] = add_saturating(values[THREAD], tile_sums[THREAD / VB_SCAN_TILE]);
}

// The first item from `item` on that begins a `unit` of its owner's items, or another owner's.
VB_FUNCTION uint round_up_item(IN(uint) firsts, uint owners, uint unit, uint item) {
  if (item >= firsts[owners]) return firsts[owners];
  const uint owner = owner_of(firsts, 0, owners, item);
  const uint rounded = firsts[owner] + (item - firsts[owner] + unit - 1) / unit * unit;
  return rounded < firsts[owner + 1] ? rounded : firsts[owner + 1];
}

ENTRY begin_wave(uint count, IN(uint) firsts, uint owners, uint unit, uint first, uint end,
                 OUT(WaveState) state) {
  if (THREAD >= count) return;
  first = round_up_item(firsts, owners, unit, first);
  end = round_up_item(firsts, owners, unit, end);
  state->first_item = first;
  state->first_owner = owner_of(firsts, 0, owners, first);
  state->owners = first < end ? owner_of(firsts, 0, owners, end - 1) + 1 - state->first_owner : 0;
  for (uint depth = 0; depth < VB_MAX_DEPTHS; ++depth)
    state->live[depth] = depth == 0 ? end - first : 0;
}
