#include <algorithm>
#include <cmath>

#include "commands/bench/bench.h"
#include "io/bad_input.h"

namespace vbake {
namespace {

constexpr size_t kMinRepeats = 3;
constexpr double kStandardErrors = 3;
constexpr double kClearSlowdown = 1.15;  // the best new time over the worst old time

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// The standard error of the median, assuming normally distributed times.
double standard_error(const Measurement& measurement) {
  if (measurement.seconds.size() < kMinRepeats)
    reject("it takes {} repeats or more to tell a slow-down from noise", kMinRepeats);
  return 1.25 * measurement.spread() / std::sqrt(measurement.seconds.size());
}

}  // namespace

const char* Measurement::unit() const {
  if (what.kernel == "gather") return "links";
  return what.kernel == "raster" ? "frames" : "rays";
}

double Measurement::median() const { return median_of(seconds); }

double Measurement::spread() const {
  std::vector<double> distances = seconds;
  const double middle = median();
  for (double& distance : distances) distance = std::abs(distance - middle);
  return 1.4826 * median_of(distances);
}

const Measurement& Bench::with_fewest_threads(const Measurement& measurement) const {
  const Measurement* fewest = &measurement;
  for (const Measurement& other : measurements) {
    BenchCase alike = other.what;
    alike.threads = measurement.what.threads;
    if (alike == measurement.what && other.what.threads < fewest->what.threads) fewest = &other;
  }
  return *fewest;
}

double Bench::speed_up(const Measurement& measurement) const {
  return with_fewest_threads(measurement).median() / measurement.median();
}

double Bench::efficiency(const Measurement& measurement) const {
  return speed_up(measurement) * with_fewest_threads(measurement).what.threads /
         measurement.what.threads;
}

std::vector<SpeedChange> compare_benches(const Bench& before, const Bench& after,
                                         double tolerance) {
  if (before.asset != after.asset) reject("they measured different assets");
  std::vector<SpeedChange> changes;
  for (const Measurement& now : after.measurements) {
    const auto old = std::ranges::find(before.measurements, now.what, &Measurement::what);
    if (old == before.measurements.end()) continue;
    const double noise = kStandardErrors * std::hypot(standard_error(*old), standard_error(now));
    // Noise only ever adds time, so a true slow-down shows in the best runs too.
    const bool best_is_slower =
        std::ranges::min(now.seconds) > std::ranges::min(old->seconds) * (1 + tolerance);
    const bool median_is_slower = now.median() > old->median() * (1 + tolerance) + noise;
    const bool all_are_slower = std::ranges::min(now.seconds) >
                                std::ranges::max(old->seconds) * (kClearSlowdown + tolerance);
    changes.push_back({now.what, now.median() / old->median(),
                       (best_is_slower && median_is_slower) || all_are_slower});
  }
  if (changes.empty()) reject("they have no case in common");
  return changes;
}

}  // namespace vbake
