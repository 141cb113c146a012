#pragma once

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

}  // namespace vbake
