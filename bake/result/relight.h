// New illumination from a result's transfer, with no rays.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Relighting {
  Settings lights;    // only its sky counts
  double window = 0;  // from 0 for none to 1 for a whole Hann window over the bands
  bool keep_lights = true;
};

// Replaces `illumination`, and drops the outputs that the old sky was in. Returns notes on that.
// Throws BadInput.
std::vector<std::string> relight(Result& result, const Relighting& relighting);

}  // namespace vbake
