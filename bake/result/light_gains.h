// Light is linear, so a result follows a change in a light's strength or colour with no rays.
#pragma once

#include "bake/result/result_file.h"

namespace vbake {

// Factors for red, green and blue.
struct LightGains {
  glm::vec3 sky{1};
  glm::vec3 sun{1};
  std::map<std::string, glm::vec3> groups;  // "" is the lamps and emitters that are in no group
};

// Scales `illumination`, the datasets of the lights, and their noise. Other outputs are left alone.
// If the result has a sun and no `sun_light`, the sun is taken to be all that is in no group.
void apply_gains(const LightGains& gains, Result& result);

// The datasets that have light in them, and that apply_gains cannot scale.
std::vector<std::string> list_unscalable(const VertexData& data);

bool has_sun(const Result& result);

}  // namespace vbake
