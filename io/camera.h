#pragma once

#include <glm/vec3.hpp>
#include <optional>
#include <string>

namespace vbake {

// A camera in world space, as read from a file. It is validated only when it is used.
struct Camera {
  std::string name;
  glm::dvec3 position{0};
  glm::dvec3 forward{0, 0, -1};
  std::optional<glm::dvec3> up;
  double fov = 45;               // vertical, in degrees
  std::optional<double> height;  // the view's height; set only if orthographic
  std::optional<double> aspect;  // defaults to the image's aspect ratio
  std::optional<double> near;
  std::optional<double> far;
};

}  // namespace vbake
