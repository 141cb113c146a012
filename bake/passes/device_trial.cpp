#include "bake/passes/device_trial.h"

#include <fmt/core.h>

#include <chrono>
#include <future>

#include "bake/parallel.h"
#include "bake/passes/consolidated.h"
#include "bake/passes/passes.h"
#include "io/demo/car.h"
#include "io/temporary.h"
#include "kernels/timeline.h"

namespace vbake {
namespace {

constexpr uint32_t kTestTriangles = 2000;
constexpr uint32_t kTestSamples = 16;

// Rounding makes a few rays miss. Between two instruction sets, that moves nine in ten values by
// about 0.0001 at most, and all by as much on average. A lost third bounce gives 0.002 and 0.001.
constexpr float kSameWithin = 0.001F;
constexpr double kMostMovedShare = 0.1;
constexpr double kMostMeanDifference = 0.001;

constexpr uint32_t kRateTriangles = 20'000;
constexpr uint32_t kMostRateSamples = 16384;
constexpr double kLeastRateSeconds = 0.25;

struct TrialBake {
  VertexData data;
  double trace_rays = 0;
  double trace_seconds = 0;
};

// A driver's compiler can get one feature wrong, so the car has textures as well as glass and
// lamps.
Scene make_textured_car(uint32_t triangles) {
  Scene car = generate_car(triangles);
  car.images = {
      {2, 2, 4, {255, 255, 255, 255, 40, 200, 120, 255, 0, 0, 0, 255, 250, 128, 30, 255}}};
  for (size_t slot = 0; slot < 2; ++slot) {
    for (const glm::dvec3& position : car.positions)
      car.uvs.at(slot).emplace_back(position.x + position.y, position.y + position.z);
  }
  for (Material& material : car.materials)
    material.textures = {Texture{0, {Wrap::kMirror, Wrap::kRepeat}, false}, Texture{0, {}, true}};
  return car;
}

// Brighter towards the top, with one spot that is bright enough to be sampled.
std::shared_ptr<const HdrImage> make_trial_sky() {
  constexpr int kWidth = 32;
  HdrImage sky{kWidth, kWidth / 2, {}};
  for (int row = 0; row < sky.height; ++row)
    sky.rgb.resize(sky.rgb.size() + 3 * kWidth, 1 - static_cast<float>(row) / kWidth);
  sky.rgb[3 * 4 * kWidth] = 200;
  return std::make_shared<HdrImage>(sky);
}

struct TrialCar {
  Settings settings;
  KernelScene scene;
};

TrialCar prepare_car(uint32_t triangles) {
  Settings settings;
  settings.samples = kTestSamples;
  settings.sun = glm::dvec3(1, 2, 1);
  settings.ground = true;
  settings.sky_picture = {{"sky", make_trial_sky()}};
  return {settings, prepare_scene(make_textured_car(triangles), settings)};
}

TrialBake bake_car(const std::shared_ptr<kernel::Device>& device, const TrialCar& car) {
  const auto& [settings, scene] = car;
  const TemporaryFolder folder;
  const MemoryFolder memory(folder.path());
  BakeJob job{};
  job.settings = settings;
  job.isa = kernel::best_isa();
  job.devices.names = {device->name()};
  job.paths = {folder.path(), folder.path()};
  job.constants = scene.constants;
  job.group_names = scene.group_names;
  BakePasses passes(job, &scene, {device});
  TrialBake trial;
  for (const Pass pass : job.passes()) {
    const auto start = std::chrono::steady_clock::now();
    const uint64_t rays = passes.run(pass, 0, [](double) {}).rays;
    if (pass.kind != PassKind::kTrace) continue;
    trial.trace_rays = static_cast<double>(rays);
    trial.trace_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  trial.data = read_consolidated(job).data;
  return trial;
}

}  // namespace

void check_device(const std::shared_ptr<kernel::Device>& device) {
  const Timed timed(SpanKind::kDevice, "check " + device->name());
  const TrialCar car = prepare_car(kTestTriangles);
  // More threads would only wait for each other, on so small a car.
  const auto start_bake = [&](const std::shared_ptr<kernel::Device>& on) {
    return std::async(std::launch::async, [&car, on] {
      set_thread_count(1);
      const Unrecorded not_the_users_bake;
      return bake_car(on, car).data;
    });
  };
  std::future<VertexData> on_cpu = start_bake(kernel::make_cpu_device(kernel::best_isa()));
  const VertexData found = start_bake(device).get();
  const VertexData expected = on_cpu.get();
  for (const auto& [name, array] : expected) {
    const double share = 1 / static_cast<double>(array.values.size());
    double moved = 0;
    double mean = 0;
    for (size_t i = 0; i < array.values.size(); ++i) {
      const float difference = std::abs(found.at(name).values[i] - array.values[i]);
      moved += difference <= kSameWithin ? 0 : share;
      mean += share * difference;
    }
    if (moved <= kMostMovedShare && mean <= kMostMeanDifference) continue;
    throw kernel::DeviceFailure(fmt::format(
        "{}: its test bake differs from the CPU's, in {:.0f}% of the values of {} and by {:.2g} on "
        "average",
        device->name(), 100 * moved, name, mean));
  }
}

void check_if_new_gpu(const std::shared_ptr<kernel::Device>& device) {
  static std::mutex mutex;
  static std::set<std::string> passed;
  if (device->as_gpu() == nullptr || !device->as_gpu()->info().is_gpu) return;
  const std::string name = device->name() + device->identity();
  const std::lock_guard lock(mutex);
  if (passed.contains(name)) return;
  check_device(device);
  passed.insert(name);
}

double measure_ray_rate(const std::shared_ptr<kernel::Device>& device) {
  TrialCar car = prepare_car(kRateTriangles);
  for (uint32_t samples = kTestSamples;; samples *= 4) {
    car.settings.samples = samples;
    TrialBake trial = bake_car(device, car);
    // A driver may have compiled a kernel on the way.
    if (trial.trace_seconds >= kLeastRateSeconds) trial = bake_car(device, car);
    if (trial.trace_seconds >= kLeastRateSeconds || samples >= kMostRateSamples)
      return trial.trace_rays / trial.trace_seconds;
  }
}

}  // namespace vbake
