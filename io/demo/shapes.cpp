#include <cmath>
#include <numbers>

#include "io/demo/sheet.h"

namespace vbake::demo {

using std::numbers::pi;

dvec2 rounded_square(double angle, double n) {
  const dvec2 round(std::cos(angle), std::sin(angle));
  return round * std::pow(std::pow(std::abs(round.x), n) + std::pow(std::abs(round.y), n), -1 / n);
}

Surface flipped(Surface surface) {
  return [surface = std::move(surface)](double u, double v) { return surface(1 - u, v); };
}

Surface parallelogram(dvec3 corner, dvec3 along_u, dvec3 along_v) {
  return [=](double u, double v) { return corner + along_u * u + along_v * v; };
}

Surface rounded_box(dvec3 centre, dvec3 half_size, double squareness, double pitch) {
  return [=](double u, double v) {
    const dvec2 around = rounded_square(2 * pi * u, squareness);
    const dvec2 along = rounded_square(pi * (v - 0.5), squareness);
    const dvec3 p = half_size * dvec3(along.y, along.x * around.x, along.x * around.y);
    return centre + dvec3(p.x, p.y * std::cos(pitch) - p.z * std::sin(pitch),
                          p.y * std::sin(pitch) + p.z * std::cos(pitch));
  };
}

Surface lathe(dvec3 centre, std::function<dvec2(double)> profile, double yaw) {
  return [=, profile = std::move(profile)](double u, double v) {
    const dvec2 at = profile(v);
    const double z = -at.y * std::sin(2 * pi * u);
    return centre + dvec3(at.x * std::cos(yaw) + z * std::sin(yaw), -at.y * std::cos(2 * pi * u),
                          z * std::cos(yaw) - at.x * std::sin(yaw));
  };
}

}  // namespace vbake::demo
