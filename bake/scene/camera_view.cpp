#include "bake/scene/camera_view.h"

#include <fmt/format.h>

#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "io/bad_input.h"
#include "io/notes.h"

namespace vbake {
namespace {

constexpr double kDefaultNear = 1e-6;  // in asset diagonals
constexpr double kMinLength = 1e-9;

}  // namespace

CameraView::CameraView(const Camera& camera, const KernelSpace& space, double aspect)
    : eye((camera.position - space.centre) * space.scale),
      forward(glm::normalize(camera.forward)),
      orthographic(camera.height ? 1 : 0) {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) reject("camera \"{}\": {}", camera.name, cause);
  };
  const auto is_length = [](double length) { return length >= kMinLength && length <= VB_HORIZON; };
  require(glm::length(eye) < VB_HORIZON,
          "its position is NaN, or a million diagonals from the asset");
  require(std::isnormal(glm::length(camera.forward)),
          "its direction is NaN or zero: is its target at its position?");
  const glm::dvec3 default_up =
      std::abs(forward.y) < 0.999999 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, forward.y);
  right = glm::cross(forward, glm::normalize(camera.up.value_or(default_up)));
  require(glm::length(right) > 1e-9, "its up is NaN, zero or along its direction");
  right = glm::normalize(right);
  up = glm::cross(right, forward);

  if (camera.height) {
    half_size.y = *camera.height * space.scale / 2;
    require(is_length(half_size.y), "it has no extent: its height must be a number above 0");
  } else {
    half_size.y = std::tan(glm::radians(camera.fov) / 2);
    require(camera.fov < 180 && camera.fov > 0 && is_length(half_size.y),
            "it has no extent: its field of view must be a number between 0 and 180 degrees");
  }
  half_size.x = half_size.y * camera.aspect.value_or(aspect);
  require(is_length(half_size.x), "it has no extent: its aspect must be a number above 0");

  near = camera.near ? *camera.near * space.scale : (camera.height ? 0 : kDefaultNear);
  require(camera.height ? std::abs(near) <= VB_HORIZON : is_length(near),
          "its near distance must be a number above 0");
  far = camera.far ? *camera.far * space.scale : HUGE_VAL;
  require(far - near >= kMinLength,
          "it has no extent: its far distance must be a number above the near one");
  // Pull the far plane in to just behind the asset: orthographic depth spreads its precision over
  // the whole range.
  far = std::min(far, std::max(glm::length(eye), near) + 2 * space.reach);
}

raster::Matrix CameraView::matrix() const {
  const auto row = [&](glm::dvec3 axis) { return glm::dvec4(axis, -glm::dot(axis, eye)); };
  const glm::dvec4 one(0, 0, 0, 1);
  const glm::dvec4 depth = (one * far - row(forward)) / (far - near);
  const glm::dmat4 to_clip = glm::transpose(
      glm::dmat4(row(right) / half_size.x, row(up) / half_size.y,
                 orthographic != 0 ? depth : depth * near, orthographic != 0 ? one : row(forward)));
  raster::Matrix columns{};
  std::copy_n(glm::value_ptr(to_clip), columns.size(), columns.begin());
  return columns;
}

glm::dvec3 CameraView::project(glm::dvec3 point) const {
  const glm::dvec3 offset = point - eye;
  const double ahead = glm::dot(offset, forward);
  return {glm::dvec2(glm::dot(offset, right), glm::dot(offset, up)) / half_size /
              (orthographic != 0 ? 1 : ahead),
          ahead};
}

kernel::Ray CameraView::ray_through(glm::dvec2 place, uint32_t levels) const {
  const glm::dvec3 aside = right * (place.x * half_size.x) + up * (place.y * half_size.y);
  const glm::dvec3 step = orthographic != 0 ? forward : forward + aside;
  const glm::dvec3 start = (orthographic != 0 ? eye + aside : eye) + step * near;
  return {to_kernel(start), 0, to_kernel(glm::normalize(step)),
          static_cast<float>((far - near) * glm::length(step)), levels};
}

std::optional<kernel::Ray> CameraView::ray_back_from(glm::dvec3 point, uint32_t levels) const {
  const glm::dvec3 place = project(point);
  if (!(place.z >= near && place.z <= far && std::abs(place.x) <= 1 && std::abs(place.y) <= 1))
    return {};
  const glm::dvec3 step = orthographic != 0 ? -forward : (eye - point) / place.z;
  return kernel::Ray{to_kernel(point), 0, to_kernel(glm::normalize(step)),
                     static_cast<float>((place.z - near) * glm::length(step)), levels};
}

// The directions follow a Fibonacci spiral.
std::vector<Camera> orbit_cameras(const Bounds& bounds, uint32_t count, double aspect) {
  const double narrowest =
      std::atan(std::tan(glm::radians(Camera().fov) / 2) * std::min(aspect, 1.0));
  const double distance = 0.51 * bounds.diagonal() / std::sin(narrowest);
  std::vector<Camera> cameras(count);
  for (uint32_t c = 0; c < count; ++c) {
    const double height = 1 - (2.0 * c + 1) / count;
    const double azimuth = 2 * std::numbers::pi * c / (std::numbers::phi * std::numbers::phi);
    const double radius = std::sqrt(1 - height * height);
    cameras[c].name = fmt::format("orbit{}", c);
    cameras[c].forward =
        -glm::dvec3(radius * std::sin(azimuth), height, radius * std::cos(azimuth));
    cameras[c].position = bounds.centre() - cameras[c].forward * distance;
  }
  return cameras;
}

size_t choose_camera(const std::vector<std::string>& names, const std::string& choice) {
  const auto named = std::ranges::find(names, choice);
  if (named != names.end()) return static_cast<size_t>(named - names.begin());
  for (size_t index = 0; index < names.size(); ++index) {
    if (std::to_string(index) == choice) return index;
  }
  std::vector<std::string> known;
  add_note(known, "there are", names);
  reject("there is no view \"{}\"; {}", choice, known.empty() ? "there are none" : known[0]);
}

}  // namespace vbake
