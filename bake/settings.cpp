#include "bake/settings.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr uint32_t kMaxSamples = 65536;
constexpr uint32_t kMaxBounces = 64;
constexpr double kMaxRadiance = 1e30;  // results are float32

void require_range(std::string_view flag, double value, double low, double high) {
  if (!(value >= low && value <= high))
    reject("--{} must be from {} to {}, not {}", flag, low, high, value);
}

void require_color(std::string_view flag, glm::dvec3 color, double high) {
  for (int channel = 0; channel < 3; ++channel) require_range(flag, color[channel], 0, high);
}

nlohmann::ordered_json triple(glm::dvec3 v) { return {v.x, v.y, v.z}; }

}  // namespace

uint32_t Settings::traced_bounces() const {
  return wants(Output::kTransferSh) || wants(Output::kIllumination) ? bounces : 0;
}

uint32_t Settings::traced_coefficients() const {
  if (wants(Output::kOcclusionSh) || wants(Output::kTransferSh)) return bands * bands;
  return wants(Output::kBentNormal) ? 4 : 1;
}

bool Settings::traces_sun() const { return sun && wants(Output::kIllumination); }

void validate(const Settings& settings) {
  require_range("samples", settings.samples, 1, kMaxSamples);
  require_range("bounces", settings.bounces, 0, kMaxBounces);
  require_range("bands", settings.bands, 2, 5);
  if (settings.outputs.empty()) reject("--outputs must name at least one output");
  require_color("sky", settings.sky, kMaxRadiance);
  if (settings.sun) {
    if (!std::isnormal(glm::length(settings.sun->direction)))
      reject("--sun must be a direction: finite and not zero");
    require_color("sun-color", settings.sun->color, kMaxRadiance);
  }
  if (settings.ground) {
    if (!std::isfinite(settings.ground->height.value_or(0)))
      reject("--ground-height must be finite");
    require_color("ground-albedo", settings.ground->albedo, 1);
  }
}

std::string to_json(const Settings& settings) {
  nlohmann::ordered_json json = {{"samples", settings.samples}, {"bounces", settings.bounces},
                                 {"bands", settings.bands},     {"fit", name_of(settings.fit)},
                                 {"seed", settings.seed},       {"sky", triple(settings.sky)}};
  for (const Output output : settings.outputs) json["outputs"].push_back(name_of(output));
  if (settings.sun) {
    json["sun"] = triple(settings.sun->direction);
    json["sun-color"] = triple(settings.sun->color);
  }
  json["ground"] = settings.ground.has_value();
  if (settings.ground) {
    if (settings.ground->height) json["ground-height"] = *settings.ground->height;
    json["ground-albedo"] = triple(settings.ground->albedo);
  }
  return json.dump();
}

}  // namespace vbake
