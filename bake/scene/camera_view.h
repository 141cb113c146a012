// A validated camera in kernel space.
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
  glm::dvec2 half_size{1};  // half the image's size at a distance of 1
  double near = 0;
  double far = 0;
  uint64_t orthographic = 0;  // a flag; 64 bits wide so that hashing the struct reads no padding

  CameraView() = default;
  // `aspect` is used if the camera has none. Throws BadInput, naming the camera and the cause.
  CameraView(const Camera& camera, const KernelSpace& space, double aspect);

  // The view-projection matrix, with reversed depth.
  raster::Matrix matrix() const;
  // Returns x and y from -1 to 1 across the image, with y up, and z as the distance ahead of the
  // eye.
  glm::dvec3 project(glm::dvec3 point) const;

  // Both rays run between the near and far planes, and hit only the levels of detail in `levels`.
  // `ray_back_from` points towards the eye, and returns nothing for a point outside the frustum.
  kernel::Ray ray_through(glm::dvec2 place, uint32_t levels) const;
  std::optional<kernel::Ray> ray_back_from(glm::dvec3 point, uint32_t levels) const;
};

// Cameras spread evenly over a sphere around `bounds`, each of which sees all of the bounds.
std::vector<Camera> orbit_cameras(const Bounds& bounds, uint32_t count, double aspect);

// The index of the camera that `choice` gives by name, or else by number. Throws BadInput, listing
// some of the names.
size_t choose_camera(const std::vector<std::string>& names, const std::string& choice);

}  // namespace vbake
