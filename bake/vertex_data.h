#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace vbake {

struct VertexArray {
  std::vector<size_t> shape;  // the shape of one vertex's values
  std::vector<float> values;

  size_t width() const {
    return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
  }
};

// A bake's outputs by name, as under /vertex in a result.
using VertexData = std::map<std::string, VertexArray>;

// The standard deviations over seeds of an output's noisiest component, in one part.
struct PartNoise {
  float vertex = 0;  // the root mean square over the part's vertices
  float mean = 0;    // a bound on the deviation of the mean over the part's vertices
};

struct Noise {
  std::vector<PartNoise> parts;
  std::vector<float> vertices{};  // each one's deviation; empty for `visibility` and older results
};

// By output name, as under /noise and /vertex_noise in a result.
using NoiseData = std::map<std::string, Noise>;

}  // namespace vbake
