#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace vbake {

struct VertexArray {
  std::vector<size_t> shape;  // of one vertex's values
  std::vector<float> values;

  size_t width() const {
    return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
  }
};

// A bake's outputs by name, as under /vertex in a result.
using VertexData = std::map<std::string, VertexArray>;

// Stored beside `illumination` when there is a sun, a lamp or an emitter. A named group's share has
// this name, an underscore and its own.
inline constexpr const char* kIlluminationLights = "illumination_lights";

inline constexpr const char* kBouncePrefix = "illumination_bounce_";
inline std::string name_of_bounce(uint32_t bounce) {
  return kBouncePrefix + std::to_string(bounce);
}

inline bool is_light(const std::string& output) { return output.starts_with("illumination"); }
inline bool is_sh(const std::string& output) {
  return output == "occlusion_sh" || output == "transfer_sh" || output == "illumination_sh";
}
inline bool is_directional(const std::string& output) {
  return is_sh(output) || output == "bent_normal";
}

// Standard deviations over seeds, of an output's noisiest value in one part.
struct PartNoise {
  float vertex = 0;  // the root mean square over its vertices
  float mean = 0;    // of the mean over its vertices
};

// By output and part, as under /noise in a result.
using NoiseData = std::map<std::string, std::vector<PartNoise>>;

}  // namespace vbake
