#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace vbake {

enum class Fit { kPoint, kArea };
inline constexpr std::array<std::string_view, 2> kFitNames{"point", "area"};

enum class Output { kAo, kBentNormal, kOcclusionSh, kTransferSh, kIllumination };
inline constexpr std::array<std::string_view, 5> kOutputNames{"ao", "bent_normal", "occlusion_sh",
                                                              "transfer_sh", "illumination"};

inline std::string name_of(Fit fit) { return std::string(kFitNames.at(static_cast<size_t>(fit))); }
inline std::string name_of(Output output) {
  return std::string(kOutputNames.at(static_cast<size_t>(output)));
}

struct Sun {
  glm::dvec3 direction{0, 1, 0};  // towards it, of any length
  glm::dvec3 color{1};
};

// An endless floor, solid below.
struct Ground {
  std::optional<double> height;  // that of the lowest vertex unless given
  glm::dvec3 albedo{0.3};
};

// What is computed, as opposed to where and how fast.
struct Settings {
  uint32_t samples = 64;
  uint32_t bounces = 3;
  uint32_t bands = 3;
  Fit fit = Fit::kArea;
  std::set<Output> outputs{Output::kAo, Output::kBentNormal, Output::kOcclusionSh,
                           Output::kTransferSh, Output::kIllumination};
  uint32_t seed = 0;
  glm::dvec3 sky{1};
  std::optional<Sun> sun;
  std::optional<Ground> ground;

  bool wants(Output output) const { return outputs.contains(output); }

  // What the outputs need, which may be less than the settings above.
  uint32_t traced_bounces() const;
  uint32_t traced_coefficients() const;
  bool traces_sun() const;
};

// Throws BadInput, naming the flag.
void validate(const Settings& settings);

// An object whose keys are the flags' names.
std::string to_json(const Settings& settings);

}  // namespace vbake
