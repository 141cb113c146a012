// What a bake computes, as opposed to where and how fast it runs.
#pragma once

#include <memory>
#include <set>

#include "bake/settings/rules.h"
#include "io/asset.h"

namespace vbake {

enum class Fit { kPoint, kArea, kSurface };
inline constexpr std::array<std::string_view, 3> kFitNames{"point", "area", "surface"};

// A file that a setting names. Only the process that loaded the asset has the content.
template <class T>
struct InputFile {
  Path path;
  std::shared_ptr<const T> content{};
};

// How many vertices a refinement may add.
struct VertexBudget {
  double amount = 0;
  bool is_percentage = false;  // of the asset's own vertices

  uint32_t for_asset_of(size_t vertices) const;
};

inline constexpr uint32_t kUsualSamples = 64;
inline constexpr uint32_t kDefaultOrbit = 64;  // views, for an asset with no camera
inline constexpr uint32_t kMaxViews = 1'000'000;

// Each member but `given` has a row in settings_table.cpp, with its default and its range.
struct Settings {
  LoadOptions load;

  std::optional<uint32_t> samples;  // a bake chooses, if it is unset
  uint32_t bounces{};
  uint32_t bands{};
  Fit fit{};
  std::vector<glm::dvec3> eyes;
  VertexBudget refine;
  std::set<std::string> outputs;  // names from the table in outputs_table.cpp
  uint32_t seed{};
  Glass glass{};
  Side side{};
  std::optional<glm::dvec3> albedo;
  std::optional<double> max_distance;
  std::vector<Rule> rules;
  std::vector<InputFile<Scene>> blockers;

  glm::dvec3 sky{};  // the radiance of a sky with no picture
  std::optional<InputFile<HdrImage>> sky_picture;
  double sky_rotation{};  // in degrees, anticlockwise from above
  double sky_intensity{};
  bool emissive{};
  bool lamps{};
  std::optional<glm::dvec3> sun;  // the direction towards it, of any length
  glm::dvec3 sun_color{};
  bool ground{};                        // an endless floor, solid below
  std::optional<double> ground_height;  // that of the lowest vertex unless given
  glm::dvec3 ground_albedo{};

  // With neither `views` nor `orbit`, the asset's cameras are culled for, or else an orbit.
  std::optional<InputFile<std::vector<Camera>>> views;
  std::optional<uint32_t> orbit;
  Resolution resolution;
  std::optional<Resolution> display;  // replaces `resolution`, and makes culling exact for it
  std::optional<uint32_t> occluder_budget;

  std::set<std::string> given;  // the names that set_setting has been called with

  // Every setting starts at its default.
  Settings();

  bool wants(const std::string& output) const { return outputs.contains(output); }
  Resolution depth_buffer_size() const { return display.value_or(resolution); }
};

// Sets one by its flag's name and its value as typed. Throws BadInput if either is malformed.
void set_setting(Settings& settings, Text name, Text text);

// Throws BadInput, naming the flag or the rule.
void validate(Settings settings);

// The part of `validate` that refuses a setting that was given without one that it needs.
void require_companions(const Settings& settings);

// Sets `samples`, unless that is given: a small mesh gets more, since they cost it so little.
void choose_samples(Settings& settings, size_t vertices);

// These read the file that the settings name, if there is one. They throw BadInput.
void load_sky_picture(Settings& settings);
void load_views(Settings& settings);

}  // namespace vbake
