// A bounce along a chunk's links. A table of light is named by a buffer and its first row there.
//
// A list has the links of one span, patch by patch. Each patch's are gathered VB_LINKS_PER_SUM at a
// time into partial sums. The first `patches` of those are for each patch's remainder. A full part
// has the one for the stretch of the list that it begins in, since no other can begin there.
#include "kernels/gpu/entry.cl"
#include "kernels/transport/gather.h"
#include "kernels/transport/half.h"

#define LIST_PARAMETERS uint patches, IN(uint) all_first_links, uint list
#define DECLARE_LIST IN(uint) first_links = all_first_links + (size_t)list * patches

ENTRY gather_links(uint count, uint first_part, Constants constants, LIST_PARAMETERS,
                   IN(Link) links, IN(Vec4) earlier, uint first_row, OUT(Vec4) partial_sums) {
  if (THREAD >= count) return;
  DECLARE_LIST;
  const uint part = first_part + THREAD;
  uint first = 0;
  uint end = 0;
  if (part < patches) {
    end = first_links[part + 1];
    first = end - (end - first_links[part]) % VB_LINKS_PER_SUM;
  } else {
    const uint inside = first_links[0] + (part - patches + 1) * VB_LINKS_PER_SUM - 1;
    const uint p = owner_of(first_links, 0, patches, inside);
    first = inside - (inside - first_links[p]) % VB_LINKS_PER_SUM;
    end = first + VB_LINKS_PER_SUM <= first_links[p + 1] ? first + VB_LINKS_PER_SUM : first;
  }
  if (first == end) return;
  const uint columns = constants.row.columns;
  OUT(Vec4) sums = partial_sums + (size_t)part * 3 * columns;
  for (uint c = 0; c < 3 * columns; ++c) sums[c] = splat(0.0F);
  for (; first < end; ++first)
    gather_link(&constants, &links[first], earlier + (size_t)first_row * columns, sums);
}

// A thread for each site and column.
ENTRY add_gathered(uint count, uint columns, LIST_PARAMETERS, IN(uint) first_terms,
                   IN(SiteTerm) terms, IN(Vec4) partial_sums, OUT(Vec4) table, uint first_row) {
  if (THREAD >= count) return;
  DECLARE_LIST;
  const uint site = THREAD / columns;
  Vec4 sum = splat(0.0F);
  for (uint t = first_terms[site]; t < first_terms[site + 1]; ++t) {
    const SiteTerm term = terms[t];
    const uint p = term.corner / 3;
    const uint links = first_links[p + 1] - first_links[p];
    if (links == 0) continue;
    IN(Vec4) own = partial_sums + term.corner % 3 * columns + THREAD % columns;
    const size_t first_full = patches + (first_links[p] - first_links[0]) / VB_LINKS_PER_SUM;
    Vec4 light = links % VB_LINKS_PER_SUM != 0 ? own[(size_t)p * 3 * columns] : splat(0.0F);
    for (uint k = 0; k < links / VB_LINKS_PER_SUM; ++k)
      light = light + own[(first_full + k) * 3 * columns];
    sum = sum + light * term.weight;
  }
  OUT(Vec4) value = table + (size_t)first_row * columns + THREAD;
  *value = *value + sum;
}

ENTRY balance_rows(uint count, Constants constants, IN(float) imbalances, OUT(Vec4) table,
                   uint first_row) {
  if (THREAD >= count) return;
  balance_row(&constants.row, imbalances[THREAD],
              table + (size_t)(first_row + THREAD) * constants.row.columns);
}

VB_FUNCTION float round_to_half(float value, int exponent) {
  return unpack_half(pack_half(value * power_of_two(-exponent))) * power_of_two(exponent);
}

// Rounds light as a pass's file would, so that it has the same bits whether or not it leaves the
// device: see pack_rows. A thread for each block and column.
ENTRY round_to_halves(uint count, uint columns, IN(uint) block_rows, uint first_block,
                      OUT(Vec4) table, uint first_row) {
  if (THREAD >= count) return;
  IN(uint) rows = block_rows + first_block + THREAD / columns;
  OUT(Vec4) column = table + (size_t)first_row * columns + THREAD % columns;
  float most_color = 0.0F;
  float most_w = 0.0F;
  for (size_t row = rows[0]; row < rows[1]; ++row) {
    most_color = larger(most_color, max_component(magnitudes(rgb_of(column[row * columns]))));
    most_w = larger(most_w, magnitude(column[row * columns].w));
  }
  const int exponent = exponent_for_halves(most_color);
  for (size_t row = rows[0]; row < rows[1]; ++row) {
    const Vec4 v = column[row * columns];
    column[row * columns] =
        vec4(round_to_half(v.x, exponent), round_to_half(v.y, exponent),
             round_to_half(v.z, exponent), round_to_half(v.w, exponent_for_halves(most_w)));
  }
}

// Sums some columns of the tables from the last bounce down to `first_bounce`. A thread for each
// row from `first_row` on, and each of those columns.
ENTRY sum_bounces(uint count, Constants constants, IN(Vec4) tables, uint table_rows, uint first_row,
                  uint first_bounce, uint first_column, uint columns, OUT(Vec4) sums) {
  if (THREAD >= count) return;
  Vec4 sum = splat(0.0F);
  for (size_t bounce = constants.bounces + 1; bounce-- > first_bounce;) {
    const size_t row = bounce * table_rows + first_row + THREAD / columns;
    sum = sum + tables[row * constants.row.columns + first_column + THREAD % columns];
  }
  sums[THREAD] = sum;
}
