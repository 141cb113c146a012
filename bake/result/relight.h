// New illumination from a result's transfer, with no rays.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Relighting {
  Settings lights;    // only the sky settings are used
  double window = 0;  // from 0 for none to 1 for a whole Hann window over the bands
  bool keep_lights = true;
};

// Replaces `illumination`, and drops the other outputs that include the old sky's light. Returns
// notes for the user. Throws BadInput.
std::vector<std::string> relight(Result& result, const Relighting& relighting);

}  // namespace vbake
