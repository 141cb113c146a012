#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string_view>

#include "io/asset.h"

namespace vbake {

enum class Fit { kPoint, kArea, kSurface };
inline constexpr std::array<std::string_view, 3> kFitNames{"point", "area", "surface"};

enum class Output {
  kAo,
  kBentNormal,
  kOcclusionSh,
  kTransferSh,
  kIllumination,
  kIlluminationSh,
  kBounces,
  kVisibility
};
inline constexpr std::array<std::string_view, 8> kOutputNames{
    "ao",           "bent_normal",     "occlusion_sh",         "transfer_sh",
    "illumination", "illumination_sh", "illumination_bounces", "visibility"};

enum class Glass { kTinted, kClear, kOpaque };
inline constexpr std::array<std::string_view, 3> kGlassNames{"tinted", "clear", "opaque"};

inline std::string name_of(Fit fit) { return std::string(kFitNames.at(static_cast<size_t>(fit))); }
inline std::string name_of(Output output) {
  return std::string(kOutputNames.at(static_cast<size_t>(output)));
}
inline std::string name_of(Glass glass) {
  return std::string(kGlassNames.at(static_cast<size_t>(glass)));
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

// What a file held, and its name for the record.
template <class T>
struct InputFile {
  std::string name;
  std::shared_ptr<const T> content;
};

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
  std::optional<glm::dvec3> albedo;
  std::optional<double> max_distance;
  std::optional<glm::dvec3> emit;
  std::optional<std::string> group;
  std::optional<double> sample_factor;
  std::vector<uint32_t> lods;
  std::optional<bool> spin;
  std::optional<glm::dvec3> axle;
  std::optional<glm::dvec3> hub;
};

struct Resolution {
  uint32_t width = 0;
  uint32_t height = 0;
};

inline constexpr uint32_t kMaxViews = 1'000'000;

// With neither `views` nor `orbit`, the asset's cameras serve, or else an orbit.
struct CullSettings {
  Resolution resolution{256, 114};
  std::optional<Resolution> display;  // the promise then holds for its pixels instead
  std::optional<uint32_t> occluder_budget;
  std::optional<InputFile<std::vector<Camera>>> views;
  std::optional<uint32_t> orbit;

  Resolution buffer_size() const { return display.value_or(resolution); }
};

// Throws BadInput.
void load_views(const Path& list, CullSettings& settings);

// What is computed, as opposed to where and how fast.
struct Settings {
  uint32_t samples = 64;
  uint32_t bounces = 3;
  uint32_t bands = 3;
  Fit fit = Fit::kSurface;
  std::set<Output> outputs{Output::kAo, Output::kBentNormal, Output::kOcclusionSh,
                           Output::kTransferSh, Output::kIllumination};
  uint32_t seed = 0;

  glm::dvec3 sky{1};  // where there is no picture
  std::optional<InputFile<Radiances>> sky_picture;
  double sky_rotation = 0;  // in degrees, anticlockwise from above
  double sky_intensity = 1;
  std::optional<Sun> sun;
  std::optional<Ground> ground;
  bool emissive = true;
  bool lamps = true;

  Glass glass = Glass::kTinted;
  std::optional<glm::dvec3> albedo;
  std::optional<double> max_distance;
  std::vector<Rule> rules;
  std::vector<InputFile<Scene>> blockers;
  CullSettings cull;  // for visibility

  bool wants(Output output) const { return outputs.contains(output); }

  // What the outputs need, which may differ from the settings above.
  std::set<Output> traced_outputs() const;
  bool needs_lights() const;
  uint32_t traced_bounces() const;
  uint32_t traced_coefficients() const;
};

// Throws BadInput.
void load_sky(const Path& picture, Settings& settings);

// These throw BadInput, naming the flag or the rule.
void validate_size(const char* flag, Resolution size);
void validate(const Settings& settings);
void validate(const LoadOptions& options);

}  // namespace vbake
