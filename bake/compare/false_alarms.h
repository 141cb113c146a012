// The gate's thresholds, each from the rate at which noise alone may pass it.
#pragma once

#include <cmath>
#include <numbers>

namespace vbake {

// The chance that a whole comparison fails on noise alone. The neighbourhoods get half of it, and
// the parts' means and their RMSE a quarter each.
inline constexpr double kFalseAlarmRate = 1e-3;
inline constexpr double kRateOfNeighbourhoods = kFalseAlarmRate / 2;
inline constexpr double kRateOfEachPartTest = kFalseAlarmRate / 4;

// Where a move fails the comparison anyway, a test near it can only name a wrong place. This is the
// chance that any does.
inline constexpr double kRateOfWrongPlaces = 0.1;

// A normal value lies further than this many deviations from its mean at `rate`, at the most.
inline double normal_threshold(double rate) { return std::sqrt(-2 * std::log(rate)); }

// The same where the deviation is itself an estimate. It solves a bound on the tails of Student's t
// (Soms 1976), which is sqrt(2/pi (1/t^2 + 1/n)) (1 + t^2/n)^(-n/2), for a t of 3 or more.
inline double student_threshold(double rate, double degrees_of_freedom) {
  const double factor = std::sqrt(2 / std::numbers::pi * (1.0 / 9 + 1 / degrees_of_freedom));
  return std::sqrt(degrees_of_freedom *
                   std::expm1(-2 * std::log(rate / factor) / degrees_of_freedom));
}

}  // namespace vbake
