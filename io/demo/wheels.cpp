#include <cmath>
#include <glm/common.hpp>
#include <numbers>

#include "io/demo/sheet.h"

namespace vbake::demo {
namespace {

using std::numbers::pi;

constexpr double kTrack = 0.775;  // from the car's centre line to the middle of a tyre
constexpr double kHalfTread = 0.125;
constexpr double kRimRadius = 0.25;
constexpr int kSpokePairs = 5;

// Three grooves run round the tread.
dvec2 tyre_profile(double v) {
  const double half_wall = (kWheelRadius - kRimRadius) / 2;
  const dvec2 section = rounded_square(1.5 * pi - 2 * pi * v, 4);
  const double groove = section.y > 0 && std::abs(section.x) < 0.75
                            ? 0.004 * (1 - std::cos((section.x + 0.75) * 4 * pi)) / 2
                            : 0;
  return {kHalfTread * section.x, kRimRadius + half_wall * (1 + section.y) - groove};
}

// A spoke runs from the hub to the rim. It is dished, and narrows outwards.
Surface spoke(dvec3 centre, double hub_angle, double rim_angle) {
  return [=](double u, double v) {
    const double angle = glm::mix(hub_angle, rim_angle, v);
    const dvec3 outwards(0, std::cos(angle), std::sin(angle));
    const dvec3 sideways(0, -outwards.z, outwards.y);
    const dvec2 section = rounded_square(2 * pi * u, 3) * glm::mix(0.017, 0.011, v);
    return centre + outwards * glm::mix(0.04, kRimRadius - 0.004, v) + sideways * section.x +
           dvec3(0.075 + 0.03 * std::sqrt(v + 0.05) + section.y, 0, 0);
  };
}

void add_wheel(Sheets& sheets, const std::string& end, double z) {
  const dvec3 centre(kTrack, kWheelRadius, z);
  const auto add = [&](const std::string& part, Finish finish, Surface surface) {
    sheets.push_back({part + end, finish, Mirror::kLeftAndRight, std::move(surface)});
  };
  add("tyre", Finish::kRubber, lathe(centre, tyre_profile));
  add("wheel", Finish::kAlloy,
      lathe(centre, [](double v) { return dvec2(glm::mix(0.11, -0.11, v), kRimRadius - 0.008); }));
  add("wheel", Finish::kAlloy, lathe(centre, [](double v) {
        return dvec2(0.112, kRimRadius + 0.002) + 0.012 * rounded_square(-2 * pi * v, 2);
      }));
  add("wheel", Finish::kAlloy, lathe(centre, [](double v) {
        return dvec2(0.02, 0) + dvec2(0.09, 0.06) * rounded_square(pi / 2 * (1 - v), 4);
      }));
  for (int pair = 0; pair < kSpokePairs; ++pair) {
    const double angle = 2 * pi * pair / kSpokePairs;
    for (const double spread : {-0.17, 0.17})
      add("wheel", Finish::kAlloy, spoke(centre, angle + spread, angle + spread * 1.1));
  }
  add("brake", Finish::kTrim, lathe(centre, [](double v) { return dvec2(0.025, 0.19 * (1 - v)); }));
}

}  // namespace

void add_wheels(Sheets& sheets) {
  add_wheel(sheets, "_front", kAxle);
  add_wheel(sheets, "_rear", -kAxle);
}

}  // namespace vbake::demo
