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

// The names of the result's named groups of lights.
std::vector<std::string> list_groups(const Result& result);

// The light that is in no named group, apart from any `sun_light`. The result must have lights.
std::vector<float> find_ungrouped_light(const Result& result);

// Scales `illumination`, the datasets of the lights, and their noise. Other outputs are left alone.
// If the result has a sun and no `sun_light`, the sun is taken to be all that is in no group.
// Returns whether the values are as good as a bake's. The fit smoothed all lights to suit the
// brightest, so they are not where a light that was faint now outweighs the others.
bool apply_gains(const LightGains& gains, Result& result);

// The datasets that have light in them, and that apply_gains cannot scale.
std::vector<std::string> list_unscalable(const VertexData& data);

bool has_sun(const Result& result);

}  // namespace vbake
