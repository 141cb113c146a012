// A camera, checked and in the kernels' space.
#pragma once

#include <optional>

#include "bake/scene/mesh.h"
#include "kernels/raster/occlusion.h"
#include "kernels/transport/traversal.h"

namespace vbake {

struct CameraView {
  glm::dvec3 eye{0};
  glm::dvec3 right{1, 0, 0};
  glm::dvec3 up{0, 1, 0};
  glm::dvec3 forward{0, 0, -1};
  glm::dvec2 half_size{1};  // at a distance of 1
  double near = 0;
  double far = 0;
  uint64_t orthographic = 0;  // as wide as the rest, so that a digest meets no padding

  CameraView() = default;
  // `aspect` serves a camera that has none. Throws BadInput, naming the camera and the cause.
  CameraView(const Camera& camera, const KernelSpace& space, double aspect);

  // With reversed depth.
  raster::Matrix matrix() const;
  // From -1 to 1 across the picture, with y up; z is the distance ahead of the eye.
  glm::dvec3 project(glm::dvec3 point) const;

  // These run between the near and the far plane, and meet the given levels of detail.
  kernel::Ray ray_through(glm::dvec2 place, uint32_t levels) const;
  std::optional<kernel::Ray> ray_back_from(glm::dvec3 point,
                                           uint32_t levels) const;  // if it is in view
};

// Evenly over a whole sphere, each showing all of the bounds.
std::vector<Camera> orbit_cameras(const Bounds& bounds, uint32_t count, double aspect);

// By its name or else its index. Throws BadInput, listing some.
size_t choose_camera(const std::vector<std::string>& names, const std::string& choice);

}  // namespace vbake
