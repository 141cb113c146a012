// The neighbourhoods that a digest has room for.
#pragma once

#include "bake/compare/summary.h"

namespace vbake {

// Sets the summary's kept_light, and narrows its local_outputs to those that are kept.
void keep_light(const Result& result, Summary& summary);

struct PackedLight {
  std::vector<std::string> outputs;
  size_t count = 0;  // of neighbourhoods
  std::string numbers;
};

PackedLight pack_kept_light(const Summary& summary);

// Sets those two members of a summary that has all others. `parts` has the index of each part by
// the number that it had when packed. Throws BadInput.
void unpack_kept_light(const PackedLight& packed, const std::map<size_t, size_t>& parts,
                       Summary& summary);

}  // namespace vbake
