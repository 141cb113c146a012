// The body is three smooth skins (flank, deck and canopy), cut into panels with gaps between them.
// A station runs along the outline: it is z beside the wheels, and goes on round each corner.
#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <numbers>

#include "io/demo/sheet.h"

namespace vbake::demo {
namespace {

using std::numbers::pi;

constexpr double kCorner = 1.75;      // the station where the outline turns inwards
constexpr double kTip = kCorner + 1;  // the station where the outline reaches the centre line
constexpr double kGap = 0.004;        // the gap on each side of a cut
constexpr double kShoulder = 0.26;    // how far across the deck the wings reach
constexpr double kCowl = 0.92;        // the canopy's front
constexpr double kCanopyRear = -1.62;
constexpr double kDoorFront = 0.8;
constexpr double kDoorRear = -0.52;

struct Span {
  double from = 0;
  double to = 0;

  double at(double share) const { return glm::mix(from, to, share); }
  Span cut() const { return {from + kGap, to == kTip ? to : to - kGap}; }
};

// The (x, z) of the body's outline at a station.
dvec2 outline(double station) {
  const double along = std::min(std::abs(station), kCorner) / kCorner;
  const dvec2 corner = rounded_square(std::max(std::abs(station) - kCorner, 0.0) * pi / 2, 2.7);
  return {(0.93 - 0.04 * along * along * along * along) * corner.x,
          std::copysign(along * kCorner + 0.47 * corner.y, station)};
}

double belt_height(double z) {
  return 0.94 - 0.012 * (z + 1) * (z + 1) - 0.17 * glm::smoothstep(0.9, 2.7, z);
}

double lower_edge(double z) {
  const double from_axle = std::abs(z) - kAxle;
  const double inside = kArchRadius * kArchRadius - from_axle * from_axle;
  return inside > 0 ? kWheelRadius + std::sqrt(inside) : kWheelRadius;
}

dvec3 flank(double station, double y) {
  const dvec2 plan = outline(station);
  const double tuck = (y - 0.55) * (y - 0.55);
  return {plan.x * (1 - 0.42 * tuck), y,
          plan.y * (1 - 0.16 * tuck * glm::smoothstep(kCorner, kCorner + 0.5, std::abs(station)))};
}

// `across` runs from the flank's top edge to the middle.
dvec3 deck(double station, double across) {
  const dvec3 edge = flank(station, belt_height(outline(station).y));
  const double crown = 0.1 * edge.x / 0.87;
  const double angle = glm::mix(0.12, pi / 2, across);
  return {edge.x * std::cos(angle) / std::cos(0.12),
          edge.y + crown * (std::sin(angle) - std::sin(0.12)), edge.z};
}

// `around` runs up the side from 0 to 1, and over the roof to 2.
dvec3 canopy(double z, double around) {
  const double along = (z - kCanopyRear) / (kCowl - kCanopyRear);
  const double rise =
      0.4 *
      std::pow(std::max(std::sin(pi * std::pow(std::clamp(along, 0.0, 1.0), 1.18)), 0.0), 0.85);
  const dvec3 base = deck(z, glm::mix(kShoulder, 1.0, std::max(around - 1, 0.0)));
  const double up = rounded_square(pi / 4 * around, 5).y;
  return {base.x * (1 - 0.5 * rise * up), base.y + rise * up, z};
}

class Body {
 public:
  explicit Body(Sheets& sheets) : sheets_(sheets) {}

  void add_sides() {
    const Span front{kCorner + 0.1, kTip};
    const Span rear{-kTip, -kCorner - 0.1};
    add_plain_side("bumper_front", Mirror::kSamePart, front.cut());
    add_plain_side("bumper_rear", Mirror::kSamePart, {rear.from, rear.to - kGap});
    add_plain_side("door", Mirror::kLeftAndRight, Span{kDoorRear, kDoorFront}.cut());
    add_wing("wing_front", Span{kDoorFront, front.from}.cut(), kAxle);
    add_wing("wing_rear", Span{rear.to, kDoorRear}.cut(), -kAxle);
    add_deck("bonnet", Mirror::kSamePart, {kCowl + kGap, kTip}, {kShoulder + 2 * kGap, 1});
    add_deck("boot", Mirror::kSamePart, {-kTip, kCanopyRear - kGap}, {kShoulder + 2 * kGap, 1});
  }

  void add_canopy() {
    const Span top{1.12, 2};
    add_canopy_piece("roof", Finish::kPaint, {kCanopyRear, kCowl}, {0.84, 1.11});
    add_canopy_piece("roof", Finish::kPaint, {-0.78, 0.14}, top);
    add_canopy_piece("roof", Finish::kPaint, {kCanopyRear, -1.1}, {0, 0.84});
    add_canopy_piece("pillar", Finish::kTrim, {kDoorRear - 0.05, kDoorRear + 0.04}, {0, 0.84});
    add_canopy_piece("pillar", Finish::kTrim, {0.66, kCowl}, {0, 0.84});
    add_canopy_piece("windscreen", Finish::kGlass, {0.14 + kGap, kCowl}, top);
    add_canopy_piece("rear_window", Finish::kGlass, {kCanopyRear, -0.78 - kGap}, top);
    add_canopy_piece("quarter_window", Finish::kGlass, Span{-1.1, kDoorRear - 0.05}.cut(),
                     {0, 0.83});
    add_canopy_piece("door_window", Finish::kGlass, Span{kDoorRear + 0.04, 0.66}.cut(), {0, 0.83});
  }

  void add_fittings() {
    add_lens("headlight", Finish::kHeadlight, Mirror::kLeftAndRight,
             {kCorner + 0.14, kCorner + 0.56}, {0.555, 0.655});
    add_lens("tail_light", Finish::kTailLight, Mirror::kLeftAndRight,
             {-kCorner - 0.62, -kCorner - 0.14}, {0.72, 0.82});
    for (int slat = 0; slat < 4; ++slat) {
      const double y = 0.27 + 0.056 * slat;
      add_lens("grille", Finish::kTrim, Mirror::kNone, {kTip - 0.52, kTip + 0.52}, {y, y + 0.044});
    }
    add("mirror", Finish::kPaint, Mirror::kLeftAndRight,
        rounded_box({0.97, 1.02, 0.58}, {0.09, 0.05, 0.035}, 2.6));
    add("mirror", Finish::kPaint, Mirror::kLeftAndRight,
        rounded_box({0.86, 0.975, 0.6}, {0.09, 0.012, 0.025}, 2.6));
    add("handle", Finish::kAlloy, Mirror::kLeftAndRight,
        rounded_box(flank(-0.34, 0.8) + dvec3(0.008, 0, 0), {0.016, 0.014, 0.085}));
  }

  void add_underside() {
    constexpr double kWell = 0.6;  // the inner wall's x
    const auto add_floor = [&](Span stations, double widest) {
      add("underbody", Finish::kTrim, Mirror::kSamePart, [=](double u, double v) {
        const dvec3 edge = flank(stations.at(v), kSill);
        return dvec3(std::min(edge.x, widest) * u, kSill, edge.z);
      });
    };
    add_floor({-kAxle + kArchRadius, kAxle - kArchRadius}, 1);
    add_floor({kAxle + kArchRadius, kTip}, 1);
    add_floor({-kTip, -kAxle - kArchRadius}, 1);
    for (const double axle : {kAxle, -kAxle}) {
      add_floor({axle - kArchRadius, axle + kArchRadius}, kWell);
      const auto arch = [=](double u) {
        // A half circle, with a straight leg down to the sill at each end.
        const double angle = glm::mix(-0.4, pi + 0.4, u);
        const double round = std::clamp(angle, 0.0, pi);
        const double leg = std::abs(angle - round) / 0.4 * (kWheelRadius - kSill);
        return flank(axle - kArchRadius * std::cos(round),
                     kWheelRadius + kArchRadius * std::sin(round) - leg);
      };
      add("wheel_well", Finish::kTrim, Mirror::kSamePart, flipped([=](double u, double v) {
            return dvec3(glm::mix(kWell, arch(u).x, v), arch(u).y, arch(u).z);
          }));
      add("wheel_well", Finish::kTrim, Mirror::kSamePart, flipped([=](double u, double v) {
            return glm::mix(dvec3(kWell, kSill, axle), dvec3(kWell, arch(u).y, arch(u).z), v);
          }));
    }
  }

 private:
  void add(const std::string& part, Finish finish, Mirror mirror, Surface surface) {
    sheets_.push_back({part, finish, mirror, std::move(surface)});
  }

  void add_deck(const std::string& part, Mirror mirror, Span stations, Span across) {
    add(part, Finish::kPaint, mirror,
        [=](double u, double v) { return deck(stations.at(v), across.at(u)); });
  }

  void add_plain_side(const std::string& part, Mirror mirror, Span stations) {
    add(part, Finish::kPaint, mirror, [=](double u, double v) {
      return flank(stations.at(v), glm::mix(kSill, belt_height(outline(stations.at(v)).y), u));
    });
    add_deck(part, mirror, stations, {0, kShoulder});
  }

  void add_wing(const std::string& part, Span stations, double axle) {
    const Span arch{axle - kArchRadius, axle + kArchRadius};
    add_plain_side(part, Mirror::kLeftAndRight, {stations.from, arch.from});
    add_plain_side(part, Mirror::kLeftAndRight, {arch.to, stations.to});
    add_deck(part, Mirror::kLeftAndRight, arch, {0, kShoulder});
    add(part, Finish::kPaint, Mirror::kLeftAndRight, [=](double u, double v) {
      const double z = axle - kArchRadius * std::cos(pi * v);
      return flank(z, glm::mix(lower_edge(z), belt_height(z), u));
    });
  }

  void add_canopy_piece(const std::string& part, Finish finish, Span z, Span around) {
    add(part, finish, Mirror::kSamePart,
        [=](double u, double v) { return canopy(z.at(v), around.at(u)); });
  }

  // A low dome on the flank. Stations past the tip go on round the other side.
  void add_lens(const std::string& part, Finish finish, Mirror mirror, Span stations,
                Span heights) {
    add(part, finish, mirror, [=](double u, double v) {
      const double station = stations.at(v);
      dvec3 p = flank(std::min(station, 2 * kTip - station), heights.at(u));
      if (station > kTip) p.x = -p.x;
      const double dome = (1 - std::pow(2 * u - 1, 4)) * (1 - std::pow(2 * v - 1, 8));
      return p + dvec3(p.x, 0, p.z / 2) * (0.002 + 0.014 * dome);
    });
  }

  Sheets& sheets_;
};

}  // namespace

void add_body(Sheets& sheets) {
  Body body(sheets);
  body.add_sides();
  body.add_canopy();
  body.add_fittings();
  body.add_underside();
}

}  // namespace vbake::demo
