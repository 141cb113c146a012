#include "bake/settings/settings.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "io/bad_input.h"
#include "io/view_list.h"
#include "kernels/raster/occlusion.h"

namespace vbake {
namespace {

constexpr uint32_t kMaxSamples = 65536;
constexpr uint32_t kMaxBounces = 64;
constexpr double kMaxRadiance = 1e12;  // results are float32, and the trace squares them
constexpr double kMaxLength = 1e60;

void require_range(std::string_view name, double value, double low, double high) {
  if (!(value >= low && value <= high))
    reject("{} must be from {} to {}, not {}", name, low, high, value);
}

void require_color(std::string_view name, std::optional<glm::dvec3> color, double high) {
  for (int channel = 0; color && channel < 3; ++channel)
    require_range(name, (*color)[channel], 0, high);
}

void require_direction(std::string_view name, glm::dvec3 direction) {
  if (!std::isnormal(glm::length(direction)))
    reject("{} must be a direction: finite and not zero", name);
}

void require_distance(std::string_view name, std::optional<double> distance) {
  if (distance && !(*distance > 0)) reject("{} must be above 0, not {}", name, *distance);
}

void validate_rule(const Rule& rule) {
  const auto key = [&](const char* name) { return fmt::format("{}: {}", rule.origin, name); };
  if (rule.paths.empty() && rule.meshes.empty() && rule.materials.empty())
    reject("{}: a rule needs a path, a mesh or a material to match", rule.origin);
  require_color(key("albedo"), rule.albedo, 1);
  require_color(key("emit"), rule.emit, kMaxRadiance);
  require_distance(key("max-distance"), rule.max_distance);
  require_range(key("sample-factor"), rule.sample_factor.value_or(1), 0.01, 256);
  for (const uint32_t level : rule.lods) require_range(key("lod"), level, 0, kLevels - 1);
  if (rule.axle) require_direction(key("axle"), *rule.axle);
  // It becomes part of a dataset's name and of an attribute's.
  if (rule.group &&
      rule.group->find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    reject("{} may have only a to z, digits and _, unlike \"{}\"", key("group"), *rule.group);
}

}  // namespace

void load_views(const Path& list, CullSettings& settings) {
  settings.views = {list.filename(), std::make_shared<std::vector<Camera>>(load_view_list(list))};
}

void load_sky(const Path& picture, Settings& settings) {
  settings.sky_picture = {picture.filename(), std::make_shared<Radiances>(load_radiances(picture))};
}

std::set<Output> Settings::traced_outputs() const {
  std::set<Output> traced = outputs;
  traced.erase(Output::kVisibility);
  return traced;
}

bool Settings::needs_lights() const {
  return wants(Output::kIllumination) || wants(Output::kIlluminationSh) || wants(Output::kBounces);
}

uint32_t Settings::traced_bounces() const {
  return wants(Output::kTransferSh) || needs_lights() ? bounces : 0;
}

// The control variate for a sky picture needs three bands.
uint32_t Settings::traced_coefficients() const {
  uint32_t count = wants(Output::kBentNormal) || wants(Output::kIlluminationSh) ? 4 : 1;
  if (wants(Output::kOcclusionSh) || wants(Output::kTransferSh)) count = bands * bands;
  return sky_picture && needs_lights() ? std::max(count, 9U) : count;
}

void validate_size(const char* flag, Resolution size) {
  if (std::min(size.width, size.height) < 1 ||
      std::max(size.width, size.height) > raster::kMaxResolution)
    reject("each side of {} must be from 1 to {}, unlike {}x{}", flag, raster::kMaxResolution,
           size.width, size.height);
}

void validate(const Settings& settings) {
  require_range("--samples", settings.samples, 1, kMaxSamples);
  require_range("--bounces", settings.bounces, 0, kMaxBounces);
  require_range("--bands", settings.bands, 2, 5);
  if (settings.outputs.empty()) reject("--outputs must name at least one output");
  require_color("--sky", settings.sky, kMaxRadiance);
  require_range("--sky-intensity", settings.sky_intensity, 0, kMaxRadiance);
  require_range("--sky-rotation", settings.sky_rotation, -3600, 3600);
  if (settings.sun) {
    require_direction("--sun", settings.sun->direction);
    require_color("--sun-color", settings.sun->color, kMaxRadiance);
  }
  if (settings.ground) {
    require_range("--ground-height", settings.ground->height.value_or(0), -kMaxLength, kMaxLength);
    require_color("--ground-albedo", settings.ground->albedo, 1);
  }
  require_color("--albedo", settings.albedo, 1);
  require_distance("--max-distance", settings.max_distance);
  for (const Rule& rule : settings.rules) validate_rule(rule);
  validate_size("--resolution", settings.cull.resolution);
  validate_size("--display", settings.cull.buffer_size());
  require_range("--orbit", settings.cull.orbit.value_or(1), 1, kMaxViews);
  if (settings.cull.orbit && settings.cull.views) reject("give --views or --orbit, not both");
}

void validate(const LoadOptions& options) {
  require_range("--crease", options.crease_degrees, 0, 175);
  for (const Pose& pose : options.state.poses) {
    if (pose.path.empty()) reject("a pose needs the path of a node");
    require_direction(fmt::format("the axis of the pose of \"{}\"", pose.path), pose.axis);
  }
}

}  // namespace vbake
