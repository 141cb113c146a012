// The demo car is a list of parametric sheets, which can be meshed at any density.
#pragma once

#include <functional>
#include <glm/vec2.hpp>
#include <string>
#include <vector>

#include "io/scene.h"

namespace vbake::demo {

using glm::dvec2;
using glm::dvec3;

// A parametric surface over u and v from 0 to 1. Its front faces along du x dv.
using Surface = std::function<dvec3(double, double)>;

enum class Finish : uint32_t {
  kPaint,
  kGlass,
  kRubber,
  kAlloy,
  kTrim,
  kLeather,
  kHeadlight,
  kTailLight
};

// Sheets describe the car's left half, where x is positive.
enum class Mirror { kNone, kSamePart, kLeftAndRight };

struct Sheet {
  std::string part;
  Finish finish = Finish::kPaint;
  Mirror mirror = Mirror::kSamePart;
  Surface surface;
};

using Sheets = std::vector<Sheet>;

inline constexpr double kWheelRadius = 0.35;
inline constexpr double kArchRadius = 0.395;
inline constexpr double kAxle = 1.33;  // from the car's centre to each axle
inline constexpr double kSill = 0.19;

void add_body(Sheets& sheets);
void add_cabin(Sheets& sheets);
void add_wheels(Sheets& sheets);

// Meshes the sheets with close to `triangles` triangles. Sheets of one name become one part.
Scene tessellate(const Sheets& sheets, uint32_t triangles);

// Shapes, facing outwards.
Surface flipped(Surface surface);
Surface parallelogram(dvec3 corner, dvec3 along_u, dvec3 along_v);

// A box with round edges, turned about X by `pitch`. `squareness` 2 is an ellipsoid.
Surface rounded_box(dvec3 centre, dvec3 half_size, double squareness = 4, double pitch = 0);

// Revolves a profile of (x, radius) about an axis through `centre`: X, or X turned about Y by
// `yaw`. The surface faces away from the axis where the profile runs towards +X.
Surface lathe(dvec3 centre, std::function<dvec2(double)> profile, double yaw = 0);

// The point of |x|^n + |y|^n = 1 at an angle.
dvec2 rounded_square(double angle, double n);

}  // namespace vbake::demo
