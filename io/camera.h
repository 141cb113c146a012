#pragma once

#include <glm/vec3.hpp>
#include <optional>
#include <string>

namespace vbake {

// In world space, as a file gave it: it is checked only when it is used.
struct Camera {
  std::string name;
  glm::dvec3 position{0};
  glm::dvec3 forward{0, 0, -1};
  std::optional<glm::dvec3> up;
  double fov = 45;               // from top to bottom, in degrees
  std::optional<double> height;  // of an orthographic one
  std::optional<double> aspect;  // the picture's unless given
  std::optional<double> near;
  std::optional<double> far;
};

}  // namespace vbake
