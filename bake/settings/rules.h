// Rules: settings for the parts that match a pattern.
#pragma once

#include <array>

#include "bake/settings/value.h"

namespace vbake {

enum class Glass { kTinted, kClear, kOpaque };
inline constexpr std::array<std::string_view, 3> kGlassNames{"tinted", "clear", "opaque"};

// Which side of a surface is baked. The front is the side that its normals face.
enum class Side : uint32_t { kFront, kBack, kBoth, kAuto };
inline constexpr std::array<std::string_view, 4> kSideNames{"front", "back", "both", "auto"};

// Changes the parts that match one pattern from each list that is not empty. Later rules win.
struct Rule {
  std::string origin;  // for messages, such as car.toml:12
  std::vector<std::string> paths;
  std::vector<std::string> meshes;
  std::vector<std::string> materials;

  std::optional<bool> casts;
  std::optional<bool> receives;
  std::optional<bool> occludes;
  std::optional<Glass> glass;
  std::optional<Side> side;
  std::optional<glm::dvec3> albedo;
  std::optional<double> max_distance;
  std::optional<glm::dvec3> emit;
  std::optional<std::string> group;
  std::optional<double> sample_factor;
  std::optional<bool> refines;
  std::optional<double> refine_factor;
  std::vector<uint32_t> lods;
  std::optional<bool> spin;
  std::optional<glm::dvec3> axle;
  std::optional<glm::dvec3> hub;
};

// The [[rule]] tables of a config file, with the table of their keys.
Value rules_value(std::vector<Rule>& rules);

}  // namespace vbake
