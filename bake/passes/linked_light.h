// A bounce task in a process of its own reads only the rows that its shard's links end at. The
// trace notes which rows those are.
#pragma once

#include "bake/passes/pass_inputs.h"

namespace vbake {

// A set of area rows, with a bit for each.
using RowSet = std::vector<uint64_t>;

RowSet make_row_set(uint32_t sites);

// Any thread may call it.
void add_targets(std::span<const kernel::Link> links, RowSet& targets);

// A table of earlier light, for links to gather from.
struct LinkedLight {
  kernel::LightTable table;
  std::vector<uint32_t> places{};  // each row's place in the table; empty if that has all rows

  // Makes the links' targets count in the table.
  void renumber(std::span<kernel::Link> links) const;
};

// The light that arrives at the rows in `targets` after exactly `bounces`.
LinkedLight read_linked_light(PassInputs& inputs, uint32_t bounces, const RowSet& targets);

}  // namespace vbake
