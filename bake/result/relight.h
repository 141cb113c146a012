// New illumination from a result's transfer and its lights, with no rays.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

struct Relighting {
  Settings lights;    // only the sky settings are used
  double window = 0;  // from 0 for none to 1 for a whole Hann window over the bands
  bool keep_lights = true;
  bool keep_sky = false;
  // Factors on the light of the sun, and of each group as in LightGains.
  std::optional<glm::dvec3> sun_gain{};
  std::map<std::string, glm::dvec3> group_gains{};

  bool has_gains() const { return sun_gain || !group_gains.empty(); }
};

// Replaces `illumination`, and drops the other outputs that include the old light. Returns
// notes for the user. Throws BadInput.
std::vector<std::string> relight(Result& result, const Relighting& relighting);

}  // namespace vbake
