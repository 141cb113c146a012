// What a result keeps beside its outputs, so that it can be updated.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace vbake {

// By setting, a hash of the files that it names.
using NamedFiles = std::map<std::string, std::string>;

// How the survey of a whole asset shared out its rays and samples, in kernel space. An update
// samples what it bakes again as densely.
struct SurveyScale {
  double rays_per_area = 0;
  double size_padding = 0;
  double points_per_share = 0;
};

// The choices that setup has made for the whole asset.
struct SetupChoices {
  std::vector<uint32_t> turned_vertices;  // those that are baked on their back, ascending
  SurveyScale survey;
  std::vector<float> eye_weights;
};

struct UpdateBasis {
  SetupChoices setup;
  double kernel_scale = 1;  // of the space that the survey's numbers are in
  // For each vertex, a bound on the change in its light since it was last baked, as a share of that
  // light. Empty after a fresh bake.
  std::vector<float> drift{};
  // The lights' shares of their sum as they were baked, once any has been scaled.
  std::vector<float> light_shares{};
};

}  // namespace vbake
