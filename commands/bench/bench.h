// Measures how the kernels and the whole bake scale.
#pragma once

#include <array>
#include <compare>
#include <functional>
#include <optional>

#include "io/files.h"
#include "kernels/device_counters.h"

namespace vbake {

inline constexpr std::array<std::string_view, 6> kBenchKernels{"trace", "gather",   "raster",
                                                               "bake",  "traverse", "embree"};

// One combination of parameters. A parameter that the kernel does not depend on is 0 or empty.
struct BenchCase {
  std::string kernel;
  uint32_t triangles = 0;
  uint32_t samples = 0;
  std::string device;
  uint32_t shards = 0;
  uint32_t threads = 0;

  auto operator<=>(const BenchCase&) const = default;  // NOLINT(modernize-use-nullptr): misfires
};

struct Measurement {
  BenchCase what;
  std::vector<double> seconds;  // the time of each repeat
  double work = 0;              // the work of one repeat, counted in unit()
  uint64_t peak_bytes = 0;
  kernel::DeviceCounters counters{};  // of the last repeat, for a whole bake

  const char* unit() const;  // rays, links or frames
  double median() const;
  double spread() const;  // a standard deviation, from the median absolute deviation
  double rate() const { return work / median(); }
};

struct Bench {
  std::string created;
  std::string vbake;
  std::string host;
  std::string isa;
  std::string asset;  // empty for the generated scenes
  std::vector<Measurement> measurements;

  // Both compare a measurement with the same case at its fewest threads.
  double speed_up(const Measurement& measurement) const;
  double efficiency(const Measurement& measurement) const;

 private:
  const Measurement& with_fewest_threads(const Measurement& measurement) const;
};

// Every combination of the listed values is measured.
struct BenchRequest {
  std::optional<Path> asset;  // defaults to the demo car, and a city for the rasteriser
  std::vector<std::string> kernels{kBenchKernels.begin(), kBenchKernels.end()};
  std::vector<uint32_t> triangles{200'000};
  std::vector<uint32_t> samples{64};
  std::vector<std::string> devices{"cpu"};
  std::vector<uint32_t> shards{1};
  std::vector<uint32_t> threads;  // defaults to powers of two, and the processor count
  uint32_t warm_ups = 1;
  uint32_t repeats = 5;
  std::function<void(const std::string& pass, double done)> progress;
};

// Throws BadInput.
Bench run_bench(BenchRequest request);

struct SpeedChange {
  BenchCase what;
  double ratio = 1;        // the new median time over the old
  bool is_slower = false;  // by more than the noise and the tolerance
};

// Compares the cases that both benches have. Throws BadInput if there are none, or too few repeats
// to tell a slow-down from noise.
std::vector<SpeedChange> compare_benches(const Bench& before, const Bench& after, double tolerance);

}  // namespace vbake
